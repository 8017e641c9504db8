import type {
  CreateFleetDto,
  DrainFleetDto,
  DrainResponseDto,
  FleetResponseDto,
} from '../../../../src/modules/fleets/dto/fleet.dto.js';
import type { VNode } from 'preact';
import { formatPlural } from '../../shared/format.js';
import { FAST_POLL_MS, useApiQuery } from '../api.js';
import { markAdvanced } from '../forms/fields.js';
import { openFormDialog } from '../forms/form-dialog.js';
import { openCreateDialog, openDeleteDialog, openEditDialog } from '../forms/resource-dialogs.js';
import { useNames } from '../names.js';
import { FLEETS_PATH, WORKSPACES_PATH } from '../paths.js';
import { navigateTo } from '../route.js';
import { Impact } from '../ui/impact.js';
import { showToast } from '../ui/toast.js';
import { FLEET_NAME_FIELD, FLEET_SETTING_FIELDS, LAUNCH_FIELDS } from './fleet-fields.js';

export function createFleet(): void {
  openCreateDialog<CreateFleetDto, FleetResponseDto>({
    title: 'New fleet',
    path: FLEETS_PATH,
    fields: [FLEET_NAME_FIELD, ...markAdvanced(FLEET_SETTING_FIELDS)],
    onSuccess: ({ id }) => navigateTo(`fleets/${id}`),
  });
}

export function editFleet(fleet: FleetResponseDto): void {
  openEditDialog({
    title: 'Fleet settings',
    path: `${FLEETS_PATH}/${fleet.id}`,
    resource: fleet,
    fields: [FLEET_NAME_FIELD, ...FLEET_SETTING_FIELDS],
  });
}

export function editLaunch(fleet: FleetResponseDto): void {
  openEditDialog({
    title: 'Launch settings',
    path: `${FLEETS_PATH}/${fleet.id}`,
    resource: fleet,
    fields: LAUNCH_FIELDS,
  });
}

export function drainFleet(fleet: FleetResponseDto): void {
  const path = `${FLEETS_PATH}/${fleet.id}`;
  openFormDialog<DrainFleetDto, DrainResponseDto>({
    title: `Drain the line of ${fleet.name}?`,
    description: ({ workspace_id: id }) => (
      <>
        <p>Nobody gets their place back. Sessions go on.</p>
        <Impact
          path={id ? `${WORKSPACES_PATH}/${id as string}` : path}
          heading="This drops"
          only={['tickets']}
        />
      </>
    ),
    submitLabel: 'Drain',
    isDestructive: true,
    fields: () => [
      {
        name: 'workspace_id',
        label: 'Tickets of',
        type: 'choice',
        placeholder: 'Every workspace',
        loadedOptions: useNames(`${WORKSPACES_PATH}?fleet_id=${fleet.id}`),
      },
    ],
    request: (body) => ({ method: 'POST', path: `${path}/drain`, body, basedOn: fleet }),
    onSuccess: ({ dropped }) => showToast(`Dropped ${formatPlural(dropped, 'ticket')}.`),
  });
}

function FleetDeletion({ path }: { path: string }): VNode {
  const { workspaces = 0 } =
    useApiQuery<{ workspaces: number }>(`${path}/impact`, FAST_POLL_MS).data ?? {};
  return (
    <>
      {workspaces > 0 && (
        <p class="notice warn">
          It cannot be deleted while it serves {formatPlural(workspaces, 'workspace')}.
        </p>
      )}
      <Impact
        path={path}
        heading="This removes its pods, and ends"
        only={['keys', 'tickets', 'sessions']}
      />
    </>
  );
}

export function deleteFleet(fleet: FleetResponseDto): void {
  const path = `${FLEETS_PATH}/${fleet.id}`;
  openDeleteDialog({
    name: fleet.name,
    description: <FleetDeletion path={path} />,
    path,
    resource: fleet,
    onSuccess: () => navigateTo('fleets'),
  });
}
