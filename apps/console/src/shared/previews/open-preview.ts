import { createContext } from 'react';

/** Opens a `localhost` address of the session's machine. Call it within the tap, or a phone blocks the new tab. */
export const OpenPreview = createContext<(address: string) => void>(() => {});
