import type { VNode } from 'preact';
import { expandScopes } from '../../../../src/common/scopes.js';
import { KEY_KIND_CONFIGS } from '../../../../src/modules/api-keys/api-key-kinds.js';
import type { KeyKind } from '../../../../src/modules/api-keys/api-key.entity.js';
import type {
  ApiKeyResponseDto,
  CreateApiKeyDto,
  IssuedApiKeyResponseDto,
} from '../../../../src/modules/api-keys/dto/api-key.dto.js';
import { formatLabel } from '../../shared/format.js';
import { type Field, markAdvanced } from '../forms/fields.js';
import { openCreateDialog, openDeleteDialog, openEditDialog } from '../forms/resource-dialogs.js';
import { hasScope, session } from '../session.js';
import { DescriptionList } from '../ui/badges.js';
import { showSecretDialog } from '../ui/secret-dialog.js';
import { OWNER_FIELDS, type OwnerField, toOwnerValue, useOwnerNames } from './key-owners.js';
import { SCOPE_DESCRIPTIONS } from './scope-descriptions.js';

/** Each kind has its own scopes field, so that one kind's scopes are never sent for another. */
type KeyForm = CreateApiKeyDto & { owner?: string } & Partial<
    Record<`${KeyKind}_scopes`, string[]>
  >;

const KIND_LABELS: Record<KeyKind, string> = {
  secret: 'Secret: for your backend',
  publishable: 'Publishable: for web pages',
  staff: 'Staff: for the desk',
  device: 'Device: for a kiosk or a TV',
  fleet: 'Fleet: for a pod’s agent',
  operator: 'Operator: for your staff and monitoring',
};

const NAME_FIELD: Field<KeyForm> = { name: 'name', label: 'Name', hint: 'What it is used for.' };

const LIMIT_FIELDS: Field<KeyForm>[] = [
  {
    name: 'expires_at',
    label: 'Expires',
    type: 'time',
    hint: 'In your time zone. Blank is never.',
  },
  {
    name: 'allowed_origins',
    label: 'Allowed origins',
    type: 'list',
    placeholder: 'Any',
    hint: 'The sites whose pages may use it, with commas between.',
  },
  {
    name: 'joins_per_minute',
    label: 'Joins a minute',
    type: 'number',
    placeholder: '60',
    hint: 'From one client. Secret and staff keys have no limit.',
  },
];

/** Whether the session's key may give `scope` to another key. */
function canGrant(scope: keyof typeof SCOPE_DESCRIPTIONS): boolean {
  return hasScope('operator') || hasScope(scope);
}

function createScopesField(kind: KeyKind, name: Field<KeyForm>['name']): Field<KeyForm> {
  const { scopes: defaultScopes, maxScopes = defaultScopes } = KEY_KIND_CONFIGS[kind];
  const scopes = [...expandScopes(maxScopes)].filter(canGrant);
  const options = Object.fromEntries(scopes.map((scope) => [scope, SCOPE_DESCRIPTIONS[scope]]));
  return { name, label: 'Scopes', type: 'choices', options, isRequired: true, aliases: ['scopes'] };
}

function createKindField(ownerField?: OwnerField): Field<KeyForm> {
  const options = Object.entries(KIND_LABELS).filter(
    ([kind]) => !ownerField || KEY_KIND_CONFIGS[kind as KeyKind].ownerFields.includes(ownerField),
  );
  return {
    name: 'kind',
    label: 'Kind',
    type: 'choice',
    options: Object.fromEntries(options),
    isRequired: true,
  };
}

function useOwnerField(kind?: KeyKind): Field<KeyForm> {
  const loadedOptions = useOwnerNames(kind && KEY_KIND_CONFIGS[kind].ownerFields);
  return {
    name: 'owner',
    label: 'For',
    type: 'choice',
    loadedOptions,
    isRequired: true,
    aliases: OWNER_FIELDS,
  };
}

function OwnerName({ apiKey }: { apiKey: ApiKeyResponseDto }): VNode {
  const owner = toOwnerValue(apiKey);
  return <>{useOwnerNames().data?.[owner] ?? owner.split(':')[1]}</>;
}

function showIssuedKey(apiKey: IssuedApiKeyResponseDto): void {
  const workspace = session.peek()?.me.workspaces.find(({ id }) => id === apiKey.workspace_id);
  const items = {
    Name: apiKey.name,
    Kind: formatLabel(apiKey.kind),
    For: workspace ? `Workspace: ${workspace.name}` : <OwnerName apiKey={apiKey} />,
  };
  showSecretDialog({
    title: 'Your new key',
    secret: apiKey.key,
    description: <DescriptionList items={items} />,
  });
}

/** With no `owner`, the form asks for one. An owner with no `id` is the session's workspace. */
export function createKey(path: string, owner?: { field: OwnerField; id?: string }): void {
  const defaultScopes = Object.entries(KEY_KIND_CONFIGS).map(([kind, { scopes }]) => [
    `${kind}_scopes`,
    scopes.filter(canGrant),
  ]);
  openCreateDialog<KeyForm, IssuedApiKeyResponseDto>({
    title: 'New key',
    path,
    values: Object.fromEntries(defaultScopes) as object,
    fields(values) {
      const kind = values['kind'] as KeyKind | undefined;
      const ownerFields = owner ? [] : [useOwnerField(kind)];
      return [
        createKindField(owner?.field),
        ...(kind === 'operator' ? [] : ownerFields),
        NAME_FIELD,
        ...markAdvanced(LIMIT_FIELDS),
        // An operator key's scopes decide between full and read-only access, so they are not collapsed.
        ...(kind
          ? [{ ...createScopesField(kind, `${kind}_scopes`), isAdvanced: kind !== 'operator' }]
          : []),
      ];
    },
    toBody(form) {
      const { owner: ownerValue, [`${form.kind}_scopes` as const]: scopes, ...rest } = form;
      const [field = owner?.field ?? '', id = owner?.id] = ownerValue?.split(':') ?? [];
      return { ...rest, scopes, ...(form.kind !== 'operator' && { [field]: id }) };
    },
    onSuccess: showIssuedKey,
  });
}

function formatKeyName({ name, hint }: ApiKeyResponseDto): string {
  return name ? `${name} (${hint})` : hint;
}

export function editKey(keysPath: string, apiKey: ApiKeyResponseDto): void {
  openEditDialog({
    title: formatKeyName(apiKey),
    path: `${keysPath}/${apiKey.id}`,
    resource: apiKey,
    fields: [NAME_FIELD, createScopesField(apiKey.kind, 'scopes'), ...LIMIT_FIELDS],
  });
}

export function revokeKey(keysPath: string, apiKey: ApiKeyResponseDto): void {
  openDeleteDialog({
    verb: 'Revoke',
    name: formatKeyName(apiKey),
    description:
      apiKey.id === session.peek()?.me.id
        ? 'You are signed in with this key, and will be signed out. This cannot be undone.'
        : 'Whatever uses it stops working within a second. This cannot be undone.',
    path: `${keysPath}/${apiKey.id}`,
    resource: apiKey,
  });
}
