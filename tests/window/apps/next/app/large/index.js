export { Row as BillingRow } from "./billing/row.jsx";
export { Row as ShippingRow } from "./shipping/row.jsx";
export * from "./widgets.jsx";
