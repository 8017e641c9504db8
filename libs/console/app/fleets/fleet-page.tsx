import type { VNode } from 'preact';
import type { FleetResponseDto } from '../../../../src/modules/fleets/dto/fleet.dto.js';
import { formatCount, formatDuration, formatPlural } from '../../shared/format.js';
import { FAST_POLL_MS } from '../api.js';
import { ActionButton } from '../forms/action-button.js';
import { OwnerKeysPanel } from '../keys/keys-pages.js';
import { FLEETS_PATH } from '../paths.js';
import { hasScope } from '../session.js';
import { DescriptionList } from '../ui/badges.js';
import { PageHeading, Panel } from '../ui/headings.js';
import { ResourcePage } from '../ui/resource-page.js';
import { StatTiles } from '../ui/stat-tiles.js';
import { UsagePanel } from '../usage/usage-panel.js';
import { SharesPanel } from '../workspaces/shares.js';
import { deleteFleet, drainFleet, editFleet, editLaunch } from './fleet-dialogs.js';
import { FleetBadge } from './fleet-indicators.js';
import { LaunchStats } from './launch.js';
import { PodsPanel } from './pods.js';

const BACK: [string, string] = ['Fleets', 'fleets'];

function FleetStats({ stats }: Pick<FleetResponseDto, 'stats'>): VNode {
  return (
    <StatTiles
      items={{
        'Seats in use': [
          formatCount(stats.seated),
          `in use, ${formatCount(stats.free)} free, ${formatCount(stats.reserved)} reserved`,
        ],
        Waiting: [formatCount(stats.waiting), 'in line'],
        'Longest wait': [formatDuration(stats.oldest_wait_s), 'so far'],
        Demand: [formatCount(stats.demand), `for ${formatPlural(stats.seats, 'seat')}`],
      }}
    />
  );
}

function FleetActions({ fleet, path }: { fleet: FleetResponseDto; path: string }): VNode {
  const { paused } = fleet;
  return (
    <>
      <ActionButton
        class={paused ? 'primary' : ''}
        request={{ method: 'PATCH', path, body: { paused: !paused }, basedOn: fleet }}
      >
        {paused ? 'Resume' : 'Pause'}
      </ActionButton>
      <button onClick={() => editFleet(fleet)}>Settings</button>
      <button onClick={() => editLaunch(fleet)}>Launch</button>
      <button class="danger" onClick={() => drainFleet(fleet)}>
        Drain line
      </button>
      <button class="danger" onClick={() => deleteFleet(fleet)}>
        Delete
      </button>
    </>
  );
}

function WaitingByPersona({ waiting }: { waiting: Record<string, number> }): VNode | null {
  const longestFirst = Object.entries(waiting).sort(([, a], [, b]) => b - a);
  return longestFirst.length === 0 ? null : (
    <Panel title="Waiting by persona">
      <DescriptionList
        items={Object.fromEntries(longestFirst.map(([name, n]) => [name, formatCount(n)]))}
      />
    </Panel>
  );
}

export function FleetPage({ id }: { id: string }): VNode {
  const path = `${FLEETS_PATH}/${id}`;
  const isOperator = hasScope('operator');
  return (
    <ResourcePage<FleetResponseDto> path={path} noun="fleet" back={BACK} intervalMs={FAST_POLL_MS}>
      {(fleet) => (
        <>
          <PageHeading
            title={fleet.name}
            back={BACK}
            badge={<FleetBadge fleet={fleet} />}
            note={<code>{id}</code>}
          >
            {isOperator && <FleetActions fleet={fleet} path={path} />}
          </PageHeading>
          <FleetStats stats={fleet.stats} />
          {(fleet.opens_at ?? fleet.admissions_per_minute) && <LaunchStats fleet={fleet} />}
          {isOperator && <SharesPanel fleet={fleet} />}
          <UsagePanel owner={{ fleet_id: id }} />
          {isOperator && <PodsPanel fleetId={id} />}
          <WaitingByPersona waiting={fleet.stats.by_persona} />
          {isOperator && <OwnerKeysPanel title="Fleet keys" ownerField="fleet_id" ownerId={id} />}
        </>
      )}
    </ResourcePage>
  );
}
