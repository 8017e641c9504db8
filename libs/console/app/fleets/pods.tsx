import type { VNode } from 'preact';
import type { PutPodDto, PodResponseDto } from '../../../../src/modules/fleets/dto/pod.dto.js';
import { formatCount, formatPlural } from '../../shared/format.js';
import { FAST_POLL_MS, useApiQuery } from '../api.js';
import type { Field } from '../forms/fields.js';
import { openFormDialog } from '../forms/form-dialog.js';
import { openDeleteDialog, openEditDialog } from '../forms/resource-dialogs.js';
import { FLEETS_PATH } from '../paths.js';
import { resetLists } from '../route.js';
import { session } from '../session.js';
import { Badge, Tags } from '../ui/badges.js';
import { PageHeading } from '../ui/headings.js';
import { ListPanel } from '../ui/list-page.js';
import { EmptyState } from '../ui/states.js';
import { NameCell } from '../ui/table.js';
import { showToast } from '../ui/toast.js';
import { SeatUsage } from './fleet-indicators.js';

const POD_FIELDS: Field<PutPodDto>[] = [
  { name: 'seats', label: 'Seats', type: 'number', isRequired: true },
  { name: 'ttl_s', label: 'Lifetime without a report (s)', type: 'number', placeholder: 'Endless' },
  {
    name: 'personas',
    label: 'Personas',
    type: 'list',
    placeholder: 'Any',
    hint: 'With commas between.',
  },
  { name: 'connect_url', label: 'Connect URL', hint: 'Given to each session that is seated here.' },
  { name: 'draining', label: 'Draining', type: 'flag', hint: 'It takes no new sessions.' },
];

function getPodPath(podsPath: string, host: string): string {
  return `${podsPath}/${encodeURIComponent(host)}`;
}

function addPod(podsPath: string): void {
  openFormDialog<PutPodDto & { host: string }, PodResponseDto>({
    title: 'Add a pod',
    submitLabel: 'Add',
    fields: [{ name: 'host', label: 'Host', isRequired: true }, ...POD_FIELDS],
    request: ({ host, ...body }) => ({
      method: 'PUT',
      path: getPodPath(podsPath, host),
      body,
      headers: { 'if-none-match': '*' },
    }),
    toFieldErrors: ({ code }) =>
      code === 'conflict'
        ? { host: 'This fleet already has a pod with this host. Edit that pod instead.' }
        : undefined,
    onSuccess({ host }) {
      resetLists();
      showToast(`Added ${host}.`, 'good');
    },
  });
}

function PodRemoval({ path, pod }: { path: string; pod: PodResponseDto }): VNode {
  const { seated } = useApiQuery<PodResponseDto>(path, FAST_POLL_MS).data ?? pod;
  return (
    <p>
      This ends its <strong>{formatPlural(seated, 'session')}</strong> at once. To let sessions
      finish, edit the pod and mark it as draining.
    </p>
  );
}

function PodActions({ path, pod }: { path: string; pod: PodResponseDto }): VNode {
  const editPod = (): void =>
    openEditDialog({ title: pod.host, method: 'PUT', path, resource: pod, fields: POD_FIELDS });
  const removePod = (): void =>
    openDeleteDialog({
      verb: 'Remove',
      name: pod.host,
      description: <PodRemoval path={path} pod={pod} />,
      path,
      resource: pod,
    });
  return (
    <>
      <button onClick={editPod}>Edit</button>
      <button class="danger" onClick={removePod}>
        Remove
      </button>
    </>
  );
}

function countFreeSeats({ seats, seated, reserved, draining }: PodResponseDto): number {
  return draining ? 0 : Math.max(0, seats - seated - reserved);
}

export function PodsPanel({ fleetId }: { fleetId: string }): VNode {
  const path = `${FLEETS_PATH}/${fleetId}/pods`;
  return (
    <ListPanel<PodResponseDto>
      title="Pods"
      create={['Add pod', () => addPod(path)]}
      path={path}
      order="asc"
      intervalMs={FAST_POLL_MS}
      empty={<EmptyState title="No pods">Everyone waits until a pod brings seats.</EmptyState>}
      columns={{
        Host: ({ host, seats }) => <NameCell name={host} detail={formatPlural(seats, 'seat')} />,
        State: ({ draining }) => (
          <Badge tone={draining ? 'warn' : 'good'}>{draining ? 'Draining' : 'Serving'}</Badge>
        ),
        Seats: (pod) => <SeatUsage {...pod} free={countFreeSeats(pod)} />,
        Reserved: ({ reserved }) => formatCount(reserved),
        Personas: ({ personas }) => (personas ? <Tags items={personas} /> : 'Any'),
      }}
      actions={(pod) => <PodActions path={getPodPath(path, pod.host)} pod={pod} />}
    />
  );
}

/** The only page available to a fleet key. */
export function OwnPodsPage(): VNode {
  const fleetId = session.value?.me.fleet_id ?? '';
  return (
    <>
      <PageHeading title="Your fleet" note={<code>{fleetId}</code>} />
      <PodsPanel fleetId={fleetId} />
    </>
  );
}
