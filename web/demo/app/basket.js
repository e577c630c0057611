// Prices are in cents.

export const items = [
  { name: "Ethiopia Guji", notes: "Peach, jasmine", price: 1800, quantity: 2, colour: "#c8643c" },
  { name: "Colombia Huila", notes: "Cocoa, red apple", price: 1500, quantity: 1, colour: "#2f5d46" },
  { name: "Night Owl Decaf", notes: "Toffee, hazelnut", price: 1200, quantity: 3, colour: "#4b4a86" },
];

const coupons = new Map([["BEANS10", { percent: 10 }]]);

export function findCoupon(code) {
  return coupons.get(code.trim().toUppercase());
}

export function subtotal() {
  return items.reduce((sum, item) => sum + item.price, 0);
}

export function discount(coupon) {
  return coupon ? Math.round((subtotal() * coupon.percent) / 100) : 0;
}
