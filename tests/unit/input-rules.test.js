// The rules of input that need no browser.

import { expect, test, vi } from "vitest";
import { isReformatted } from "../../web/launcher/engine/input/reformatting.ts";
import { noteInput, unseenWorkEnd } from "../../web/launcher/engine/loose-match.ts";

test("a substring waits for unseen work only in the second after an input, and not from one field to the next", () => {
  const now = vi.spyOn(performance, "now").mockReturnValue(5000);
  noteInput({}, true);
  now.mockReturnValue(5900);
  expect([unseenWorkEnd(false), unseenWorkEnd(true)]).toEqual([6000, 0]);
  noteInput({}, false);
  expect(unseenWorkEnd(true)).toBe(6900);
  now.mockRestore();
});

test.each([
  ["5551234567", "", "(555) 123-4567"],
  ["5551234567", "", "+1 (555) 123-4567"],
  ["5551234567", "", "+15551234567"],
  ["5551234567", "+1 (555) 123-4567", "+1 (555) 123-4567"],
  ["555-123-4567", "(555) 123-4567", "(555) 123-4567"],
  ["212", "", "+1 (212) ___-____"],
  ["4242424242424242", "", "4242 4242 4242 4242"],
  ["01022030", "", "01.02.2030"],
  ["12", "", "12/MM/YYYY"],
  ["1234.5", "", "$1,234.50"],
  ["1234.5", "", "1.234,50 €"],
  ["1234", "", "$12.34"],
  ["-5", "", "($5.00)"],
  ["42", "42 kg", "42 kg"],
  ["42", "$42.00", "$42.00"],
  ["42", "", "USD 42"],
  ["42", "USD 42", "USD 42"],
  ["42", "", "R$ 42,00"],
  ["42", "", "$42 per month"],
  ["-42", "", "-US$42"],
  ["7", "", "007"],
  ["1,000", "", "1000.00"],
  ["$1,234.5", "", "$1,234.50"],
  ["12,5", "", "12,50 €"],
  [".5", "", "0.50"],
  ["9:05", "", "09:05"],
  ["1/2/2030", "", "01/02/2030"],
  ["ab1", "", "AB1"],
  ["abc", "", "SKU-ABC"],
  ["example.com", "https://example.com", "https://example.com"],
  ["Ada ", "Ada", "Ada"],
  ["", "(555) 123-4567", "(___) ___-____"],
  ["", "+1 (___) ___", "+1 (___) ___"],
  ["", "$12.00", "$0.00"],
  ["", "01/02/2030", "DD/MM/YYYY"],
])("%j in a field that held %j is only reformatted as %j", (wanted, before, held) => {
  expect(isReformatted({ wanted, before, held })).toBe(true);
});

test.each([
  ["John", "John Smith", "John Smith"],
  ["Smith", "John Smith", "John Smith"],
  ["John", "", "John Smith"],
  ["John", "john", "john"],
  ["Jane", "Mary-Jane", "Mary-Jane"],
  ["a.b@x.org", "ab@x.org", "ab@x.org"],
  ["Ada", "Grace", "AdaGrace"],
  ["Ada Lovelace", "", "Ada"],
  ["1234", "123456", "123456"],
  ["1234567", "(555) 123-4567", "(555) 123-4567"],
  ["1000", "10,000", "10,000"],
  ["1000", "", "10,000"],
  ["150", "$1.50", "$1.50"],
  ["12", "12 Main Street", "12 Main Street"],
  ["12", "12B", "12B"],
  ["12", "", "12 Main Street"],
  ["12", "Apt 12", "Apt 12"],
  ["1", "SKU-1", "SKU-1"],
  ["1.5", "", "15"],
  ["-5", "", "5"],
  ["12,5", "", "125"],
  ["$1.50", "", "$150"],
  ["-$5", "", "$5"],
  [".5", "", "5"],
  ["1,000", "", "1.00"],
  ["1/2/2030", "", "12/03/____"],
  ["5", "-5", "-5"],
  ["5", "", "-$5"],
  ["12345678901234567890", "", "12345678901234567891"],
  ["", "John", "John"],
  ["", "John", "Untitled"],
  ["", "0", "0"],
])("%j in a field that held %j was not taken if it holds %j", (wanted, before, held) => {
  expect(isReformatted({ wanted, before, held })).toBe(false);
});
