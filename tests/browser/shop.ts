import type { Script } from '../engines/support/script.ts';

/** A small project, and what a scripted model does in it. */
export const CART = `export function total(items, discount = 0) {
  const sum = items.reduce((all, item) => all + item.price, 0);
  return sum - discount;
}
`;

export const PROMPTS = {
  cart: 'Fix the cart total, which ignores quantities',
  docs: 'Write a README for the shop',
  tests: 'Add a test for an empty cart',
};
export const CORRECTION = 'A discount must never make the total negative';

const call = (name, input, text?) => ({ text, toolCalls: [{ name, input }] });
const edit = (old_string, new_string, text) => call('Edit', { file_path: 'src/cart.js', old_string, new_string }, text);

const EMPTY_CART_TEST = `import assert from 'node:assert';
import { total } from './cart.js';

assert.equal(total([]), 0);
`;

const REPLIES = {
  [PROMPTS.cart]: [
    call('Read', { file_path: 'src/cart.js' }),
    edit('all + item.price', 'all + item.price * item.quantity', 'Each line is counted once, whatever its quantity.'),
    '`total()` now multiplies each price by its quantity.',
  ],
  [CORRECTION]: [edit('sum - discount', 'Math.max(0, sum - discount)'), 'Agreed. The total now stops at zero.'],
  [PROMPTS.docs]: [
    call('Write', { file_path: 'README.md', content: '# Shop\n\nA cart, and its total.\n' }),
    'I wrote `README.md`.',
  ],
  [PROMPTS.tests]: [
    call('Write', { file_path: 'src/cart.test.js', content: EMPTY_CART_TEST }),
    'An empty cart is now tested.',
  ],
};

export const shopScript: Script = ({ turns }) => {
  const askedIn = (turn) => turn.role === 'user' && Object.keys(REPLIES).find((key) => turn.text.includes(key));
  const asked = turns.findLastIndex(askedIn);
  const steps = turns.slice(asked).filter(({ role }) => role === 'tool').length;
  return REPLIES[askedIn(turns[asked])][steps];
};
