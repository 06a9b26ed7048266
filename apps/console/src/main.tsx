import './ui/tokens.css';
import './ui/base.css';
import './ui/controls.css';
import './ui/surfaces.css';
import { QueryClientProvider } from '@tanstack/react-query';
import { RouterProvider } from '@tanstack/react-router';
import { StrictMode } from 'react';
import { createRoot } from 'react-dom/client';
import { queryClient } from './api/query-client.ts';
import { takeHeadStart } from './app/head-start.ts';
import { router } from './app/router.tsx';
import { keepConsole } from './app/service-worker.ts';
import { applyTheme, savedTheme } from './app/theme.ts';
import { followReturns, followUpgrades } from './app/upgrade.ts';

applyTheme(savedTheme());
takeHeadStart();
followUpgrades((listener) =>
  router.subscribe('onResolved', ({ fromLocation, pathChanged }) => fromLocation && pathChanged && listener()),
);
followReturns();
keepConsole();

createRoot(document.getElementById('root') as HTMLElement).render(
  <StrictMode>
    <QueryClientProvider client={queryClient}>
      <RouterProvider router={router} />
    </QueryClientProvider>
  </StrictMode>,
);
