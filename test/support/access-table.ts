/** Public, any valid credential, or a credential with one of these scopes. */
export type RequiredScopes = 'open' | 'any' | string[];

const SESSION_SCOPES = ['sessions:write', 'session:own', 'fleet'];

/**
 * Required scopes per route, written independently of the decorators under test. The first
 * pattern that matches `METHOD /path` applies; each path parameter is written as `{}`.
 */
const ACCESS_RULES: [RegExp, RequiredScopes][] = [
  [/^GET \/(healthz|readyz|openapi\.json|\.well-known\/jwks\.json)$/, 'open'],
  [/^GET \/(docs|console|portal)\b/, 'open'],
  [/^GET \/(assets\/\*|q\/{}(\/board)?|t\/{})?$/, 'open'],
  [/^\w+ \/v1\/public\//, 'open'],
  [/^GET \/gate\/(assets\/\*|{}(\/verify)?)$/, 'open'],
  [/^POST \/gate\/{}\/ticket$/, 'open'],
  [/^GET \/api\/v1\/me$/, 'any'],

  [/^GET \/metrics$/, ['operator', 'metrics:read']],
  [/^GET \/api\/v1\/admin\/(usage|fleets(\/{})?)$/, ['operator', 'metrics:read']],
  [/^\w+ \/api\/v1\/admin\/fleets\/{}\/pods(\/{})?$/, ['operator', 'fleet']],
  [/^\w+ \/api\/v1\/admin\//, ['operator']],

  [/^\w+ \/api\/v1\/keys(\/{})?$/, ['keys:manage']],
  [/^GET \/api\/v1\/audit-log$/, ['keys:manage']],
  [/^POST \/api\/v1\/browser-sessions$/, ['sessions:write']],
  [/^GET \/api\/v1\/workspace$/, ['sessions:write']],
  [/^\w+ \/api\/v1\/webhook-endpoints\b/, ['webhooks:manage']],
  [/^POST \/api\/v1\/portal-sessions$/, ['webhooks:manage']],
  [/^GET \/api\/v1\/webhook-listener$/, ['webhooks:manage']],

  [/^GET \/api\/v1\/(sessions|sessions\/queue|usage)$/, ['sessions:write']],
  [/^PATCH \/api\/v1\/sessions\/queue\/{}$/, ['sessions:write']],
  [/^DELETE \/api\/v1\/sessions\/tickets\/{}$/, ['sessions:write']],
  [/^(GET|DELETE) \/api\/v1\/history$/, ['sessions:write']],
  [/^POST \/api\/v1\/sessions$/, ['session:connect']],
  [/^(GET|DELETE) \/api\/v1\/sessions\/queue\/{}(\/events)?$/, ['session:connect']],
  [/^(GET|DELETE) \/api\/v1\/sessions\/{}$/, SESSION_SCOPES],
  [/^POST \/api\/v1\/sessions\/{}\/heartbeat$/, SESSION_SCOPES],
  [/^POST \/api\/v1\/sessions\/{}\/extend$/, ['sessions:write', 'fleet']],

  [/^POST \/v1\/queues\/{}\/entries$/, ['queues:join']],
  [/^GET \/v1\/queues(\/{})?$/, ['queues:call']],
  [/^\w+ \/v1\/queues\/{}\/(entries|dequeue|counters)\b/, ['queues:call']],
  [/^(POST|PATCH|DELETE) \/v1\/queues(\/{})?$/, ['queues:manage']],
  [/^\w+ \/v1\/queues\/{}\/(report|deliveries|recover|test)\b/, ['queues:manage']],
];

export function getRequiredScopes(route: string) {
  return ACCESS_RULES.find(([pattern]) => pattern.test(route))?.[1];
}

const BROWSER_SCOPES = ['session:connect'];
const KIOSK_SCOPES = ['session:connect', 'queues:join'];
const SECRET_SCOPES = [
  ...['sessions:write', 'session:connect', 'webhooks:manage', 'keys:manage'],
  ...['queues:manage', 'queues:call', 'queues:join'],
];

/** The expected scopes of each test credential. */
export const EXPECTED_SCOPES = {
  secret: SECRET_SCOPES,
  account: SECRET_SCOPES,
  operator: ['operator'],
  operatorKey: ['operator'],
  metricsKey: ['metrics:read'],
  publishable: KIOSK_SCOPES,
  device: KIOSK_SCOPES,
  staff: ['queues:call', 'queues:join'],
  fleet: ['fleet'],
  browser: BROWSER_SCOPES,
  portal: ['webhooks:manage'],
  issuer: BROWSER_SCOPES,
  session: ['session:own'],
  'only sessions:write': ['sessions:write', 'session:connect'],
  'only session:connect': ['session:connect'],
  'only webhooks:manage': ['webhooks:manage'],
  'only queues:manage': ['queues:manage', 'queues:call'],
  'only queues:call': ['queues:call'],
  'only queues:join': ['queues:join'],
  'only keys:manage': ['keys:manage'],
};
