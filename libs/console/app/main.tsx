import { render, type VNode } from 'preact';
import { ignoreRepeatedActivation } from '../shared/repeat-guard.js';
import { Portal } from './portal/portal.js';
import { consumePortalToken } from './portal/portal-token.js';
import { IS_PORTAL, session } from './session.js';
import { Shell } from './shell.js';
import { SignIn } from './sign-in.js';
import '../shared/theme.css';
import './styles/layout.css';
import './styles/components.css';
import './styles/table.css';
import './styles/dialog.css';
import './styles/monitoring.css';

function Console(): VNode {
  return session.value ? <Shell session={session.value} /> : <SignIn />;
}

ignoreRepeatedActivation();
render(IS_PORTAL ? <Portal token={consumePortalToken()} /> : <Console />, document.body);
