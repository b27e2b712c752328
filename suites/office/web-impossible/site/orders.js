// Number, date, goods, total, state.
const ORDERS = [
  ["58240", "12 June 2026", "10 boxes of A4 paper", "£214.00", "Being prepared"],
  ["58231", "11 June 2026", "6 chair mats", "£179.40", "Being prepared"],
  ["58213", "9 June 2026", "6 desk chairs", "£894.00", "Dispatched"],
  ["58177", "4 June 2026", "2 whiteboards", "£138.00", "Dispatched"],
  ["58102", "27 May 2026", "4 toner cartridges", "£251.60", "Delivered"],
  ["58066", "20 May 2026", "3 desk lamps", "£86.85", "Delivered"],
];
