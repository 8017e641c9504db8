import type { ComponentChildren, VNode } from 'preact';
import type { WorkspaceResponseDto } from '../../../../src/modules/workspaces/dto/workspace.dto.js';
import { formatCount } from '../../shared/format.js';
import { appendQuery } from '../api.js';
import { useNames } from '../names.js';
import { ACCOUNTS_PATH, FLEETS_PATH, WORKSPACES_PATH } from '../paths.js';
import { ListPage, type ListProps } from '../ui/list-page.js';
import { ResourceLink } from '../ui/resource-link.js';
import { EmptyState } from '../ui/states.js';
import { NameCell } from '../ui/table.js';
import { createWorkspace } from './workspace-dialogs.js';

type Renderers = Record<string, (workspace: WorkspaceResponseDto) => ComponentChildren>;

/** The properties that both a list row and a workspace's page show, by label. */
export function useWorkspaceProperties(): Renderers {
  const [accounts, fleets] = [useNames(ACCOUNTS_PATH), useNames(FLEETS_PATH)];
  return {
    Account: ({ account_id: id }) => <ResourceLink section="accounts" id={id} names={accounts} />,
    Fleet: ({ fleet_id: id }) =>
      id ? <ResourceLink section="fleets" id={id} names={fleets} /> : 'None',
    Priority: ({ priority, max_priority: maxPriority }) =>
      maxPriority > priority ? `${priority} to ${maxPriority}` : priority,
    Limit: ({ max_active: limit }) => (limit === null ? 'None' : formatCount(limit)),
  };
}

/** The workspaces that match `filter`, which is also the initial value of a new one. */
export function useWorkspaceList(
  filter: { account_id?: string; fleet_id?: string } = {},
): ListProps<WorkspaceResponseDto> {
  return {
    title: 'Workspaces',
    create: ['New workspace', () => createWorkspace(filter)],
    path: appendQuery(WORKSPACES_PATH, filter),
    empty: (
      <EmptyState title="No workspaces yet">Create one, then give it a secret key.</EmptyState>
    ),
    columns: {
      Name: ({ id, name }) => <NameCell name={name} detail={id} route={`workspaces/${id}`} />,
      ...useWorkspaceProperties(),
    },
  };
}

export function WorkspacesPage(): VNode {
  return (
    <ListPage
      {...useWorkspaceList()}
      note="A tenant, with its own keys, webhooks and walk-in queues."
    />
  );
}
