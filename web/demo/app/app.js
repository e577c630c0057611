import { discount, findCoupon, items, subtotal } from "./basket.js";

const $ = (selector, root = document) => root.querySelector(selector);
const money = (cents) => `$${(cents / 100).toFixed(2)}`;
let coupon;

function addRow(item) {
  const row = $("#item").content.firstElementChild.cloneNode(true);
  row.style.setProperty("--colour", item.colour);
  $("b", row).textContent = item.name;
  $("small", row).textContent = `${item.notes} · ${money(item.price)}`;
  for (const button of row.querySelectorAll("[data-step]")) {
    const step = Number(button.dataset.step);
    button.setAttribute("aria-label", `${step > 0 ? "More" : "Less"} ${item.name}`);
    button.addEventListener("click", () => {
      item.quantity = Math.max(0, item.quantity + step);
      render();
    });
  }
  $("#items").append(row);
  return row;
}

const rows = items.map(addRow);

function render() {
  items.forEach((item, index) => {
    $(".quantity", rows[index]).textContent = item.quantity;
    $(".amount", rows[index]).textContent = money(item.price * item.quantity);
  });
  $("#discount").textContent = coupon ? `−${money(discount(coupon))}` : "None";
  $("#total").textContent = money(subtotal() - discount(coupon));
}

$("#coupon-form").addEventListener("submit", (event) => {
  event.preventDefault();
  coupon = findCoupon($("#coupon").value);
  $("#coupon-note").textContent = coupon ? `${coupon.percent}% off applied.` : "We don't know that code.";
  render();
});

$("#check-delivery").addEventListener("click", async () => {
  const response = await fetch("delivary.json");
  $("#delivery-note").textContent = response.ok
    ? `Arrives in ${(await response.json()).days} days.`
    : "Delivery times are unavailable.";
});

$("#order").addEventListener("click", () => {
  $("#order-note").textContent = `This demo would charge ${$("#total").textContent}.`;
});

render();
