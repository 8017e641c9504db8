import type { VNode } from 'preact';
import type { Scope } from '../../../src/common/scopes.js';
import { AccountPage } from './accounts/account-page.js';
import { AccountsPage } from './accounts/accounts-page.js';
import { AuditLogPage } from './audit/audit-log-page.js';
import { FleetPage } from './fleets/fleet-page.js';
import { FleetsPage } from './fleets/fleets-page.js';
import { OwnPodsPage } from './fleets/pods.js';
import { IssuerPage } from './issuers/issuer-page.js';
import { IssuersPage } from './issuers/issuers-page.js';
import { CurrentKeyPage } from './keys/current-key-page.js';
import { AllKeysPage, WorkspaceKeysPage } from './keys/keys-pages.js';
import { QueuePage } from './queues/queue-page.js';
import { QueuesPage } from './queues/queues-page.js';
import { SupportPage } from './support/support-page.js';
import { AllUsagePage, OwnUsagePage } from './usage/usage-pages.js';
import { EndpointPage } from './webhooks/endpoint-page.js';
import { EndpointsPage } from './webhooks/endpoints-page.js';
import { OwnSharePage } from './workspaces/shares.js';
import { WorkspacePage } from './workspaces/workspace-page.js';
import { WorkspacesPage } from './workspaces/workspaces-page.js';

export interface Section {
  /** The first route segment. The remaining segments are passed to `renderPage`. */
  path: string;
  label: string;
  /** A key with any of these sees the section. If absent, every key sees it. */
  scopes?: Scope[];
  renderPage(id?: string, tab?: string): VNode;
}

export const CURRENT_KEY_SECTION: Section = {
  path: 'me',
  label: 'This key',
  renderPage: () => <CurrentKeyPage />,
};

/** The default section is the first one that the key's scopes allow. */
export const SECTIONS: Section[] = [
  {
    path: 'fleets',
    label: 'Fleets',
    scopes: ['operator', 'metrics:read'],
    renderPage: (id) => (id ? <FleetPage id={id} /> : <FleetsPage />),
  },
  {
    path: 'workspaces',
    label: 'Workspaces',
    scopes: ['operator'],
    renderPage: (id) => (id ? <WorkspacePage id={id} /> : <WorkspacesPage />),
  },
  { path: 'support', label: 'Support', scopes: ['operator'], renderPage: () => <SupportPage /> },
  {
    path: 'usage',
    label: 'Usage',
    scopes: ['operator', 'metrics:read'],
    renderPage: () => <AllUsagePage />,
  },
  {
    path: 'accounts',
    label: 'Accounts',
    scopes: ['operator'],
    renderPage: (id) => (id ? <AccountPage id={id} /> : <AccountsPage />),
  },
  {
    path: 'issuers',
    label: 'Issuers',
    scopes: ['operator'],
    renderPage: (id) => (id ? <IssuerPage id={id} /> : <IssuersPage />),
  },
  {
    path: 'keys',
    label: 'Keys',
    scopes: ['operator'],
    renderPage: () => <AllKeysPage />,
  },
  { path: 'pods', label: 'Pods', scopes: ['fleet'], renderPage: () => <OwnPodsPage /> },
  {
    path: 'queues',
    label: 'Walk-in queues',
    scopes: ['queues:call'],
    renderPage: (id, tab) => (id ? <QueuePage id={id} tab={tab} /> : <QueuesPage />),
  },
  { path: 'seats', label: 'Seats', scopes: ['sessions:write'], renderPage: () => <OwnSharePage /> },
  {
    path: 'support',
    label: 'Support',
    scopes: ['sessions:write'],
    renderPage: () => <SupportPage />,
  },
  { path: 'usage', label: 'Usage', scopes: ['sessions:write'], renderPage: () => <OwnUsagePage /> },
  {
    path: 'webhooks',
    label: 'Webhooks',
    scopes: ['webhooks:manage'],
    renderPage: (id) => (id ? <EndpointPage id={id} /> : <EndpointsPage />),
  },
  { path: 'keys', label: 'Keys', scopes: ['keys:manage'], renderPage: () => <WorkspaceKeysPage /> },
  {
    path: 'audit-log',
    label: 'Audit log',
    scopes: ['operator', 'keys:manage'],
    renderPage: () => <AuditLogPage />,
  },
  CURRENT_KEY_SECTION,
];
