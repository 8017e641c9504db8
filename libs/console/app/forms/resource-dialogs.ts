import type { VNode } from 'preact';
import type { Resource } from '../api.js';
import { resetLists } from '../route.js';
import { showToast } from '../ui/toast.js';
import { type FormDialogOptions, openFormDialog } from './form-dialog.js';

type CreateOptions<Body, Reply> = Pick<
  FormDialogOptions<Body, Reply>,
  'title' | 'description' | 'fields' | 'values' | 'onSuccess'
> & {
  path: string;
  /** Converts the form's values to the request body, where the two differ. */
  toBody?(values: Body): object;
};

/** A form that POSTs a new resource to `path`. */
export function openCreateDialog<Body, Reply>(options: CreateOptions<Body, Reply>): void {
  const { path, toBody, onSuccess, ...form } = options;
  openFormDialog<Body, Reply>({
    ...form,
    submitLabel: 'Create',
    request: (values) => ({ method: 'POST', path, body: toBody?.(values) ?? (values as object) }),
    onSuccess(reply) {
      resetLists();
      onSuccess?.(reply);
    },
  });
}

type EditOptions<Body, T> = Pick<
  FormDialogOptions<Body, unknown>,
  'title' | 'description' | 'fields' | 'confirm'
> & {
  path: string;
  resource: T;
  method?: 'PATCH' | 'PUT';
  /** Converts the resource to the form's values, where the two differ. */
  toValues?(resource: T): object;
  /** Converts the changed values to the request body, where the two differ. */
  toBody?(values: Body, current: T): object;
};

/** A form that sends the changed fields of `resource` to `path`. */
export function openEditDialog<Body, T extends Resource>(options: EditOptions<Body, T>): void {
  const { path, resource, method = 'PATCH', toValues, toBody, ...form } = options;
  openFormDialog<Body>({
    ...form,
    submitLabel: 'Save',
    edited: { resource, toValues },
    request: (values, current) => ({
      method,
      path,
      body: toBody?.(values, current as T) ?? (values as object),
    }),
    onSuccess: () => showToast('Saved.', 'good'),
  });
}

interface DeleteOptions {
  verb?: 'Delete' | 'Remove' | 'Revoke';
  name: string;
  /** What the deletion ends. See `Impact` for counts. */
  description: VNode | string;
  path: string;
  resource: Resource;
  onSuccess?(): void;
}

/** A confirmation that DELETEs `resource`, unless it has changed since the user saw it. */
export function openDeleteDialog(options: DeleteOptions): void {
  const { verb = 'Delete', name, description, path, resource, onSuccess } = options;
  openFormDialog({
    title: `${verb} ${name}?`,
    description,
    submitLabel: verb,
    isDestructive: true,
    request: () => ({ method: 'DELETE', path, basedOn: resource }),
    onSuccess() {
      showToast(`${verb}d ${name}.`, 'good');
      onSuccess?.();
    },
  });
}
