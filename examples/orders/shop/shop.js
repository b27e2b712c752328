const money = new Intl.NumberFormat("en-US", { style: "currency", currency: "USD" });
const monthName = new Intl.DateTimeFormat("en-US", { month: "long", timeZone: "UTC" });
const monthOf = (order) => monthName.format(new Date(order.date));

const COLUMNS = [
  { name: "Order", show: (order) => order.id },
  { name: "Date", show: (order) => order.date },
  { name: "Region", show: (order) => order.region },
  { name: "Product", show: (order) => order.product },
  { name: "Units", show: (order) => order.units, isNumber: true },
  { name: "Amount", show: (order) => money.format(order.units * order.price), isNumber: true },
];

function row(tag, textOf) {
  const line = document.createElement("tr");
  for (const column of COLUMNS) {
    const cell = line.appendChild(document.createElement(tag));
    cell.textContent = textOf(column);
    cell.classList.toggle("number", Boolean(column.isNumber));
  }
  return line;
}

function show(month) {
  const orders = ORDERS.filter((order) => monthOf(order) === month);
  const table = document.querySelector("table");
  table.tHead.replaceChildren(row("th", (column) => column.name));
  table.tBodies[0].replaceChildren(...orders.map((order) => row("td", (column) => column.show(order))));
  table.hidden = false;
  document.querySelector("#status").textContent = `${orders.length} orders in ${month}`;
}

const form = document.querySelector("form");
form.month.append(...[...new Set(ORDERS.map(monthOf))].map((month) => new Option(month)));
form.addEventListener("submit", (event) => {
  event.preventDefault();
  show(form.month.value);
});
