import type { VNode } from 'preact';
import type { IssuerResponseDto } from '../../../../src/modules/issuers/dto/issuer.dto.js';
import { formatCount } from '../../shared/format.js';
import { appendQuery } from '../api.js';
import { openCreateDialog } from '../forms/resource-dialogs.js';
import { useNames } from '../names.js';
import { ACCOUNTS_PATH, ISSUERS_PATH } from '../paths.js';
import { navigateTo } from '../route.js';
import { ListPage, type ListProps } from '../ui/list-page.js';
import { ResourceLink } from '../ui/resource-link.js';
import { EmptyState } from '../ui/states.js';
import { NameCell } from '../ui/table.js';
import { type IssuerForm, toIssuerBody, useIssuerFields } from './issuer-fields.js';

function createIssuer(accountId?: string): void {
  openCreateDialog<IssuerForm, IssuerResponseDto>({
    title: 'New issuer',
    path: ISSUERS_PATH,
    fields: useIssuerFields,
    values: { account_id: accountId, key_source: 'jwks_url' },
    toBody: toIssuerBody,
    onSuccess: ({ id }) => navigateTo(`issuers/${id}`),
  });
}

/** Every issuer, or those of one account. */
export function useIssuerList(accountId?: string): ListProps<IssuerResponseDto> {
  const accounts = useNames(ACCOUNTS_PATH, !accountId);
  return {
    title: 'Issuers',
    create: ['New issuer', () => createIssuer(accountId)],
    path: appendQuery(ISSUERS_PATH, { account_id: accountId }),
    empty: (
      <EmptyState title="No issuers yet">
        Add one to let its users join with an id_token.
      </EmptyState>
    ),
    columns: {
      Issuer: ({ id, issuer }) => <NameCell name={issuer} detail={id} route={`issuers/${id}`} />,
      Audience: ({ audience }) => <span class="wrap">{audience}</span>,
      ...(!accountId && {
        Account: ({ account_id: id }) => (
          <ResourceLink section="accounts" id={id} names={accounts} />
        ),
      }),
      Workspaces: ({ workspace_ids: ids }) => (ids ? formatCount(ids.length) : 'All'),
    },
  };
}

export function IssuersPage(): VNode {
  return (
    <ListPage {...useIssuerList()} note="Identity providers whose tokens an account trusts." />
  );
}
