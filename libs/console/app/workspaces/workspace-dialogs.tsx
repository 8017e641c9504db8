import type {
  CreateWorkspaceDto,
  WorkspaceResponseDto,
} from '../../../../src/modules/workspaces/dto/workspace.dto.js';
import type { Field } from '../forms/fields.js';
import type { Confirmation } from '../forms/form-dialog.js';
import { openCreateDialog, openDeleteDialog, openEditDialog } from '../forms/resource-dialogs.js';
import { useNames } from '../names.js';
import { ACCOUNTS_PATH, FLEETS_PATH, WORKSPACES_PATH } from '../paths.js';
import { navigateTo } from '../route.js';
import { Impact } from '../ui/impact.js';

const SHARE_FIELDS: Field<CreateWorkspaceDto>[] = [
  {
    name: 'max_seats',
    label: 'Seat cap',
    type: 'number',
    placeholder: 'None',
    hint: 'At the cap, its users wait.',
  },
  {
    name: 'guaranteed_seats',
    label: 'Guaranteed seats',
    type: 'number',
    placeholder: '0',
    hint: 'Below this, it is served first.',
  },
  {
    name: 'weight',
    label: 'Weight',
    type: 'number',
    placeholder: '1',
    hint: '1 to 1,000: its share when busy.',
  },
  {
    name: 'max_waiting',
    label: 'Longest line',
    type: 'number',
    placeholder: 'No limit',
    hint: 'Past it, newcomers are refused.',
  },
];

function useWorkspaceFields(isNew: boolean): Field<CreateWorkspaceDto>[] {
  return [
    { name: 'name', label: 'Name', isRequired: true },
    {
      name: 'fleet_id',
      label: 'Fleet',
      type: 'choice',
      placeholder: 'None: walk-in queues only',
      loadedOptions: useNames(FLEETS_PATH),
    },
    {
      name: 'account_id',
      label: 'Account',
      type: 'choice',
      placeholder: isNew ? 'A new account' : undefined,
      loadedOptions: useNames(ACCOUNTS_PATH),
    },
    ...SHARE_FIELDS,
    {
      name: 'priority',
      label: 'Priority',
      type: 'number',
      placeholder: '0',
      hint: '0 to 9; higher goes first.',
    },
    {
      name: 'max_priority',
      label: 'Highest priority',
      type: 'number',
      placeholder: 'Follows Priority',
      hint: 'That its keys may ask for.',
    },
    {
      name: 'max_active',
      label: 'Most tickets and sessions',
      type: 'number',
      placeholder: 'No limit',
    },
    {
      name: 'personas',
      label: 'Personas',
      type: 'list',
      placeholder: 'Any',
      hint: 'With commas between.',
    },
    {
      name: 'one_per_subject',
      label: 'One place for each user',
      type: 'flag',
      hint: 'All of a subject’s tabs and devices share one ticket or session.',
    },
  ];
}

export function createWorkspace(values: Partial<CreateWorkspaceDto>): void {
  openCreateDialog<CreateWorkspaceDto, WorkspaceResponseDto>({
    title: 'New workspace',
    path: WORKSPACES_PATH,
    fields: () => useWorkspaceFields(true),
    values,
    onSuccess: ({ id }) => navigateTo(`workspaces/${id}`),
  });
}

function confirmMove(path: string, changes: Partial<CreateWorkspaceDto>): Confirmation | undefined {
  if (!('fleet_id' in changes || 'account_id' in changes)) return undefined;
  return {
    submitLabel: 'Move',
    content: (
      <>
        {'fleet_id' in changes && (
          <>
            <p>Its users lose their places in line. Its sessions go on until they end.</p>
            <Impact path={path} heading="Changing its fleet drops" only={['tickets']} />
          </>
        )}
        {'account_id' in changes && (
          <>
            <p>The keys and issuers of its present account stop working for it.</p>
            <Impact
              path={path}
              heading="Whoever uses them loses access to any of its"
              only={['tickets', 'sessions']}
            />
          </>
        )}
      </>
    ),
  };
}

export function editWorkspace(workspace: WorkspaceResponseDto): void {
  const path = `${WORKSPACES_PATH}/${workspace.id}`;
  openEditDialog<CreateWorkspaceDto, WorkspaceResponseDto>({
    title: 'Workspace settings',
    path,
    resource: workspace,
    fields: () => useWorkspaceFields(false),
    toValues: (current) =>
      current.max_priority_follows_priority ? { ...current, max_priority: null } : current,
    confirm: (changes) => confirmMove(path, changes),
  });
}

export function deleteWorkspace(workspace: WorkspaceResponseDto): void {
  const path = `${WORKSPACES_PATH}/${workspace.id}`;
  openDeleteDialog({
    name: workspace.name,
    description: (
      <Impact
        path={path}
        heading="This ends, for good"
        only={[
          'tickets',
          'sessions',
          'keys',
          'webhook_endpoints',
          'walk_in_queues',
          'walk_in_entries',
        ]}
      />
    ),
    path,
    resource: workspace,
    onSuccess: () => navigateTo('workspaces'),
  });
}
