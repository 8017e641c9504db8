import type { VNode } from 'preact';
import type { ApiKeyResponseDto } from '../../../../src/modules/api-keys/dto/api-key.dto.js';
import { formatLabel } from '../../shared/format.js';
import { appendQuery } from '../api.js';
import { ADMIN_KEYS_PATH, WORKSPACE_KEYS_PATH } from '../paths.js';
import { Badge, Tags, Time } from '../ui/badges.js';
import { ListPage, ListPanel, type ListProps } from '../ui/list-page.js';
import { EmptyState } from '../ui/states.js';
import { NameCell } from '../ui/table.js';
import { createKey, editKey, revokeKey } from './key-dialogs.js';
import { type OwnerField, toOwnerValue, useOwnerNames } from './key-owners.js';

type KeyList = ListProps<ApiKeyResponseDto>;

const NOTE = 'A key is shown once, when it is created.';

function Expiry({ at }: { at: string | null }): VNode {
  if (at === null) return <>Never</>;
  return Date.parse(at) < Date.now() ? <Badge tone="bad">Expired</Badge> : <Time at={at} />;
}

function createKeyList(path: string, extraColumns?: KeyList['columns']): KeyList {
  return {
    title: 'Keys',
    path,
    empty: <EmptyState title="No keys" />,
    columns: {
      Key: ({ name, hint }) => <NameCell name={name ?? 'Unnamed'} detail={hint} />,
      Kind: ({ kind }) => <Badge>{formatLabel(kind)}</Badge>,
      ...extraColumns,
      Scopes: ({ scopes }) => <Tags items={scopes} />,
      Expires: ({ expires_at }) => <Expiry at={expires_at} />,
    },
    actions: (apiKey) => (
      <>
        <button onClick={() => editKey(path, apiKey)}>Edit</button>
        <button class="danger" onClick={() => revokeKey(path, apiKey)}>
          Revoke
        </button>
      </>
    ),
  };
}

export function WorkspaceKeysPage(): VNode {
  return (
    <ListPage
      {...createKeyList(WORKSPACE_KEYS_PATH)}
      note={NOTE}
      create={['New key', () => createKey(WORKSPACE_KEYS_PATH, { field: 'workspace_id' })]}
    />
  );
}

/** The operator's view of every key. */
export function AllKeysPage(): VNode {
  const { data: ownerNames } = useOwnerNames();
  function renderOwner(apiKey: ApiKeyResponseDto): VNode {
    if (apiKey.kind === 'operator') return <>Installation</>;
    const owner = toOwnerValue(apiKey);
    return (
      <a href={`#/${owner.replace('_id:', 's/')}`}>{ownerNames?.[owner] ?? owner.split(':')[1]}</a>
    );
  }
  return (
    <ListPage
      {...createKeyList(ADMIN_KEYS_PATH, { For: renderOwner })}
      note={NOTE}
      create={['New key', () => createKey(ADMIN_KEYS_PATH)]}
    />
  );
}

interface OwnerKeysProps {
  title: string;
  ownerField: OwnerField;
  ownerId: string;
  canCreate?: boolean;
}

/** The operator's view of the keys of one workspace, account or fleet. */
export function OwnerKeysPanel(props: OwnerKeysProps): VNode {
  const { title, ownerField: field, ownerId: id, canCreate = true } = props;
  return (
    <ListPanel
      {...createKeyList(ADMIN_KEYS_PATH)}
      title={title}
      path={appendQuery(ADMIN_KEYS_PATH, { [field]: id })}
      create={canCreate ? ['New key', () => createKey(ADMIN_KEYS_PATH, { field, id })] : undefined}
    />
  );
}
