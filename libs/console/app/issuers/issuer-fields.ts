import type { CreateIssuerDto } from '../../../../src/modules/issuers/dto/issuer.dto.js';
import type { Field } from '../forms/fields.js';
import { useNames } from '../names.js';
import { ACCOUNTS_PATH, WORKSPACES_PATH } from '../paths.js';

/** `is_restricted` is false where `workspace_ids` is null, and `key_source` names the set field. */
export type IssuerForm = CreateIssuerDto & { is_restricted: boolean; key_source: string };

export function useIssuerFields(values: Record<string, unknown>): Field<IssuerForm>[] {
  const accountId = values['account_id'] as string | undefined;
  const workspaces = useNames(`${WORKSPACES_PATH}?account_id=${accountId}`, Boolean(accountId));
  const workspacesField: Field<IssuerForm> = {
    name: 'workspace_ids',
    label: 'Workspaces',
    type: 'choices',
    loadedOptions: accountId ? workspaces : { data: {} },
    isRequired: true,
  };
  return [
    {
      name: 'account_id',
      label: 'Account',
      type: 'choice',
      loadedOptions: useNames(ACCOUNTS_PATH),
      isRequired: true,
    },
    { name: 'issuer', label: 'Issuer', isRequired: true, hint: 'Exactly the tokens’ iss claim.' },
    { name: 'audience', label: 'Audience', isRequired: true, hint: 'The tokens’ aud claim.' },
    {
      name: 'key_source',
      label: 'Signing keys',
      type: 'choice',
      options: { jwks_url: 'Fetched from a URL', jwks: 'Pasted here' },
    },
    values['key_source'] === 'jwks'
      ? {
          name: 'jwks',
          label: 'Key set (JWKS)',
          type: 'json',
          isRequired: true,
          aliases: ['jwks_url'],
        }
      : { name: 'jwks_url', label: 'Key set URL', isRequired: true, hint: 'It must use HTTPS.' },
    { name: 'is_restricted', label: 'Only some of the account’s workspaces', type: 'flag' },
    ...(values['is_restricted'] ? [workspacesField] : []),
    {
      name: 'joins_per_minute',
      label: 'Joins a minute',
      type: 'number',
      placeholder: 'Default',
      hint: 'For each signed-in user.',
      isAdvanced: true,
    },
  ];
}

export function toIssuerBody({ is_restricted, key_source, ...body }: IssuerForm): object {
  return is_restricted === false ? { ...body, workspace_ids: null } : body;
}
