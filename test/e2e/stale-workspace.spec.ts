import { expect, test } from '@jest/globals';
import { PendingTasksService } from '../../src/infrastructure/pending-tasks/pending-tasks.service.js';
import { WorkspacesService } from '../../src/modules/workspaces/workspaces.service.js';
import { AdmissionService } from '../../src/modules/seat-queue/admission/admission.service.js';
import { expectSuccess } from '../support/api.js';
import { createFleet } from '../support/fleet.js';
import { useTestApp } from '../support/test-app.js';

const testApp = useTestApp();

test.each([
  { change: 'deletion', method: 'DELETE', body: undefined, seated: 0 },
  { change: 'move', method: 'PATCH', body: { fleet_id: null }, seated: 1 },
])(
  "what a stale cache admits after a workspace's $change is cleaned up",
  async ({ method, body, seated }) => {
    const { app } = testApp.server;
    const fleet = await createFleet(testApp.admin);
    const { id } = fleet.workspace;
    const staleWorkspace = await app.get(WorkspacesService).getOrThrow(id);
    await expectSuccess(testApp.admin.send(method, `/api/v1/admin/workspaces/${id}`, body));

    const admit = () =>
      app
        .get(AdmissionService)
        .admit({ id: 'key', kind: 'secret', scopes: new Set() }, staleWorkspace, {
          options: { persona: undefined, priority: undefined, notify: undefined },
          subject: undefined,
          ticketKey: undefined,
          idempotencyKey: undefined,
          getMetadata: () => undefined,
          getJoinClient: () => ({ limit: undefined, subject: undefined, ip: '', scope: id }),
        });
    expect([(await admit()).status, (await admit()).status]).toEqual(['ready', 'queued']);

    await app.get(PendingTasksService).runDueTasks(Number.MAX_SAFE_INTEGER);
    expect(await fleet.getStats()).toMatchObject({ seated, waiting: 0, reserved: 0 });
  },
);
