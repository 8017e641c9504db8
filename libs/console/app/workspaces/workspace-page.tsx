import type { VNode } from 'preact';
import type { WorkspaceResponseDto } from '../../../../src/modules/workspaces/dto/workspace.dto.js';
import { OwnerKeysPanel } from '../keys/keys-pages.js';
import { WORKSPACES_PATH } from '../paths.js';
import { DescriptionList, Tags } from '../ui/badges.js';
import { PageHeading } from '../ui/headings.js';
import { ResourcePage } from '../ui/resource-page.js';
import { UsagePanel } from '../usage/usage-panel.js';
import { GatePanel } from './gate-panel.js';
import { formatLimits } from './shares.js';
import { deleteWorkspace, editWorkspace } from './workspace-dialogs.js';
import { useWorkspaceProperties } from './workspaces-page.js';

const BACK: [string, string] = ['Workspaces', 'workspaces'];

function WorkspaceView({ workspace }: { workspace: WorkspaceResponseDto }): VNode {
  const { id, name, account_id: accountId, personas } = workspace;
  const properties = Object.entries(useWorkspaceProperties()).map(
    ([label, render]) => [label, render(workspace)] as const,
  );
  return (
    <>
      <PageHeading title={name} back={BACK} note={<code>{id}</code>}>
        <button onClick={() => editWorkspace(workspace)}>Settings</button>
        <button class="danger" onClick={() => deleteWorkspace(workspace)}>
          Delete
        </button>
      </PageHeading>
      <div class="card">
        <DescriptionList
          items={{
            ...Object.fromEntries(properties),
            ...formatLimits(workspace),
            'One place for each user': workspace.one_per_subject ? 'Yes' : 'No',
            Personas: personas ? <Tags items={personas} /> : 'Any',
          }}
        />
      </div>
      <UsagePanel owner={{ workspace_id: id }} />
      <OwnerKeysPanel title="Keys" ownerField="workspace_id" ownerId={id} />
      <OwnerKeysPanel
        title="Account keys that also act for it"
        ownerField="account_id"
        ownerId={accountId}
        canCreate={false}
      />
      {workspace.fleet_id && <GatePanel workspace={workspace} />}
    </>
  );
}

export function WorkspacePage({ id }: { id: string }): VNode {
  return (
    <ResourcePage<WorkspaceResponseDto>
      path={`${WORKSPACES_PATH}/${id}`}
      noun="workspace"
      back={BACK}
    >
      {(workspace) => <WorkspaceView workspace={workspace} />}
    </ResourcePage>
  );
}
