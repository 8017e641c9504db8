import { randomUUID } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import type { PageLocation } from '../../support/action-faults.js';
import { type Api, expectSuccess } from '../../support/api.js';

export const ADMIN_PATH = '/api/v1/admin';
export const CHANGED_TEXT = 'Somebody else changed this';

export const createName = () => `N${randomUUID().slice(0, 8)}`;

/** A console route such as `fleets/fleet_123`, signed in with the key of `api`. */
export function getConsoleLocation(api: Api, route: string) {
  return {
    url: `${api.baseUrl()}/console#/${route}`,
    storage: { key: api.credential!, counter: 'Desk 1' },
  };
}

/** The page that shows one resource, and a change that another user can make to it. */
interface Target extends PageLocation {
  api: Api;
  path: string;
  changeConcurrently(): Promise<unknown>;
}

export function createTarget(
  api: Api,
  route: string,
  path: string,
  change: object = { name: 'Other' },
) {
  return {
    ...getConsoleLocation(api, route),
    api,
    path,
    changeConcurrently: () => expectSuccess(api.patch(path, change)),
  };
}

export function createAdminResource(admin: Api, collection: string, body: object = {}) {
  return expectSuccess(admin.post(`${ADMIN_PATH}/${collection}`, { name: createName(), ...body }));
}

/** A new fleet, account or workspace. */
export async function createAdminTarget(admin: Api, collection: string, body?: object) {
  const { id } = await createAdminResource(admin, collection, body);
  return createTarget(admin, `${collection}/${id}`, `${ADMIN_PATH}/${collection}/${id}`);
}

export function describeCreation(api: Api, route: string, listPath: string, name: string) {
  return {
    ...getConsoleLocation(api, route),
    submit: 'Create',
    countEffects: async () =>
      (await expectSuccess(api.get(`${listPath}?search=${name}`))).data.length,
  };
}

export function describeAdminCreation(admin: Api, collection: string, open: string) {
  const name = createName();
  return {
    ...describeCreation(admin, `${collection}?search=${name}`, `${ADMIN_PATH}/${collection}`, name),
    open,
    fields: { Name: name },
    successText: `← ${collection}`,
    changeConcurrently: () => createAdminResource(admin, collection),
  };
}

export function describeEdit(target: Target, field: string, expected: unknown) {
  return {
    ...target,
    submit: 'Save',
    successText: /^Saved\.$/,
    conflictText: CHANGED_TEXT,
    countEffects: async () =>
      isDeepStrictEqual((await expectSuccess(target.api.get(target.path)))[field], expected),
  };
}

export function describeDeletion(target: Target, verb = 'Delete') {
  return {
    ...target,
    open: verb,
    submit: verb,
    successText: new RegExp(`^${verb}d `),
    conflictText: CHANGED_TEXT,
    countEffects: async () => (await target.api.get(target.path)).status === 404,
  };
}

/** How many entries of the audit log have `action`, for the resource with `resourceId`. */
export async function countAuditEntries(admin: Api, resourceId: string, action: string) {
  const { data } = await expectSuccess(
    admin.get(`${ADMIN_PATH}/audit-log?resource_id=${resourceId}`),
  );
  return data.filter((entry: { action: string }) => entry.action === action).length;
}
