const PRICES = { Notebook: 6, "Desk lamp": 24, Stapler: 9.5, "Monitor stand": 32 };
const cart = JSON.parse(sessionStorage.cart ?? "{}");
const keep = () => (sessionStorage.cart = JSON.stringify(cart));
const money = (amount) => `$${amount.toFixed(2)}`;
