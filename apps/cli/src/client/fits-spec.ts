// Imported only when it is needed, since it loads every schema.
export { fitsSpec } from '@farhand/client';
