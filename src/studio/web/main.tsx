import '@xyflow/react/dist/base.css';
import './styles/index.css';
import { createRoot } from 'react-dom/client';
import { App } from './app/app.js';
import { openSession, SessionContext } from './app/session.js';
import { followTheme } from './app/theme.js';
import { isUnsaved } from './document/history.js';

followTheme();
const session = openSession();

addEventListener('beforeunload', (event) => {
  if ([...session.drafts.get().values()].some(isUnsaved)) event.preventDefault();
});

createRoot(document.getElementById('root') as HTMLElement).render(
  <SessionContext value={session}>
    <App />
  </SessionContext>,
);
