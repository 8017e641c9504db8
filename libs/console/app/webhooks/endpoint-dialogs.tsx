import type {
  CreateEndpointDto,
  EndpointResponseDto,
  EndpointWithSecretResponseDto,
} from '../../../../src/modules/webhooks/endpoints/dto/endpoint.dto.js';
import { openFormDialog } from '../forms/form-dialog.js';
import { openCreateDialog, openDeleteDialog, openEditDialog } from '../forms/resource-dialogs.js';
import { ENDPOINTS_PATH } from '../paths.js';
import { navigateTo } from '../route.js';
import { showSecretDialog } from '../ui/secret-dialog.js';
import { ENDPOINT_FIELDS } from './endpoint-fields.js';
import { formatStoredHeaders } from './headers-field.js';

export function getEndpointPath({ id }: { id: string }): string {
  return `${ENDPOINTS_PATH}/${id}`;
}

export function createEndpoint(): void {
  openCreateDialog<CreateEndpointDto, EndpointWithSecretResponseDto>({
    title: 'New endpoint',
    path: ENDPOINTS_PATH,
    fields: ENDPOINT_FIELDS,
    onSuccess: ({ url, signing_secret: secret }) =>
      showSecretDialog({
        title: 'Signing secret',
        secret,
        description: `It signs every delivery to ${url}.`,
      }),
  });
}

export function editEndpoint(endpoint: EndpointResponseDto): void {
  const path = getEndpointPath(endpoint);
  openEditDialog({
    title: 'Edit endpoint',
    path,
    resource: endpoint,
    fields: ENDPOINT_FIELDS,
    toValues: (current) => ({ ...current, headers: formatStoredHeaders(current.headers) }),
  });
}

export function toggleEndpoint(endpoint: EndpointResponseDto): void {
  const enabled = !endpoint.enabled;
  openFormDialog({
    title: enabled ? 'Enable this endpoint?' : 'Disable this endpoint?',
    description: enabled
      ? 'It gets events from now on. To send those that it missed, use Recover failed.'
      : 'It gets no events until it is enabled again.',
    submitLabel: enabled ? 'Enable' : 'Disable',
    isDestructive: !enabled,
    request: () => ({
      method: 'PATCH',
      path: getEndpointPath(endpoint),
      body: { enabled },
      basedOn: endpoint,
    }),
  });
}

export function deleteEndpoint(endpoint: EndpointResponseDto): void {
  openDeleteDialog({
    name: endpoint.url,
    description: 'Its signing secret and its delivery log go with it. This cannot be undone.',
    path: getEndpointPath(endpoint),
    resource: endpoint,
    onSuccess: () => navigateTo('webhooks'),
  });
}
