import type { VNode } from 'preact';
import type { GateSettingsDto } from '../../../../src/modules/workspaces/dto/gate-settings.dto.js';
import type { WorkspaceResponseDto } from '../../../../src/modules/workspaces/dto/workspace.dto.js';
import { formatDuration } from '../../shared/format.js';
import { BASE_URL } from '../../shared/request.js';
import type { Field } from '../forms/fields.js';
import { openFormDialog } from '../forms/form-dialog.js';
import { openEditDialog } from '../forms/resource-dialogs.js';
import { WORKSPACES_PATH } from '../paths.js';
import { DescriptionList } from '../ui/badges.js';
import { Panel } from '../ui/headings.js';
import { EmptyState } from '../ui/states.js';

const GATE_FIELDS = (
  [
    { name: 'title', label: 'Title', isRequired: true },
    { name: 'message', label: 'Message', type: 'lines' },
    {
      name: 'logo_url',
      label: 'Logo URL',
      hint: 'Visitors must be able to load it before they are admitted.',
    },
    {
      name: 'accent_color',
      label: 'Accent colour',
      placeholder: 'Default',
      hint: 'Such as #0b6e3f.',
    },
    {
      name: 'session_idle_s',
      label: 'Idle limit (s)',
      type: 'number',
      placeholder: '300',
      hint: 'Silence that frees a seat.',
    },
  ] satisfies Field<GateSettingsDto>[]
).map((field) => ({ ...field, aliases: [`gate.${field.name}`] }));

const PREVIEW_LABELS = {
  waiting: 'Waiting',
  countdown: 'Countdown',
  paused: 'Paused',
  outage: 'Outage',
};

/** Links to the waiting page with sample values, which takes no ticket. */
function PreviewLinks({ workspaceId }: { workspaceId: string }): VNode {
  return (
    <span class="row">
      {Object.entries(PREVIEW_LABELS).map(([state, label]) => (
        <a key={state} href={`${BASE_URL}gate/${workspaceId}/?preview=${state}`} target="_blank">
          {label} ↗
        </a>
      ))}
    </span>
  );
}

function editGate(workspace: WorkspaceResponseDto, path: string): void {
  openEditDialog<GateSettingsDto, WorkspaceResponseDto>({
    title: 'Gate settings',
    path,
    resource: workspace,
    fields: GATE_FIELDS,
    toValues: ({ gate }) => gate ?? {},
    // The API replaces the whole object, in which a default is an absent field.
    toBody: (changes, { gate }) => ({
      gate: Object.fromEntries(
        Object.entries({ ...gate, ...changes }).filter(([, value]) => value !== null),
      ),
    }),
  });
}

function disableGate(workspace: WorkspaceResponseDto, path: string): void {
  openFormDialog({
    title: 'Turn the gate off?',
    description:
      'Remove it from the site’s proxy first, or visitors get an error. Its settings are not kept.',
    submitLabel: 'Turn off',
    isDestructive: true,
    request: () => ({ method: 'PATCH', path, body: { gate: null }, basedOn: workspace }),
  });
}

export function GatePanel({ workspace }: { workspace: WorkspaceResponseDto }): VNode {
  const { id, gate } = workspace;
  const path = `${WORKSPACES_PATH}/${id}`;
  const toolbar = (
    <>
      <button onClick={() => editGate(workspace, path)}>
        {gate ? 'Edit gate' : 'Set up gate'}
      </button>
      {gate && (
        <button class="danger" onClick={() => disableGate(workspace, path)}>
          Turn off
        </button>
      )}
    </>
  );
  return (
    <Panel title="Gate" toolbar={toolbar}>
      {gate ? (
        <DescriptionList
          items={{
            Title: gate.title,
            Preview: <PreviewLinks workspaceId={id} />,
            'The proxy asks': <code>/gate/{id}/verify</code>,

            'Idle limit': formatDuration(gate.session_idle_s),
          }}
        />
      ) : (
        <EmptyState title="The gate is off">
          It puts a waiting page in front of an existing website.
        </EmptyState>
      )}
    </Panel>
  );
}
