import type { VNode } from 'preact';
import type {
  AccountResponseDto,
  CreateAccountDto,
} from '../../../../src/modules/accounts/dto/account.dto.js';
import type { Field } from '../forms/fields.js';
import { openCreateDialog } from '../forms/resource-dialogs.js';
import { ACCOUNTS_PATH } from '../paths.js';
import { navigateTo } from '../route.js';
import { Time } from '../ui/badges.js';
import { ListPage } from '../ui/list-page.js';
import { EmptyState } from '../ui/states.js';
import { NameCell } from '../ui/table.js';

export const ACCOUNT_FIELDS: Field<CreateAccountDto>[] = [
  { name: 'name', label: 'Name', isRequired: true },
];

function createAccount(): void {
  openCreateDialog<CreateAccountDto, AccountResponseDto>({
    title: 'New account',
    path: ACCOUNTS_PATH,
    fields: ACCOUNT_FIELDS,
    onSuccess: ({ id }) => navigateTo(`accounts/${id}`),
  });
}

export function AccountsPage(): VNode {
  return (
    <ListPage<AccountResponseDto>
      title="Accounts"
      note="An account owns workspaces, and the keys and issuers that span them."
      create={['New account', createAccount]}
      path={ACCOUNTS_PATH}
      empty={<EmptyState title="No accounts yet">Create one for each customer.</EmptyState>}
      columns={{
        Name: ({ id, name }) => <NameCell name={name} detail={id} route={`accounts/${id}`} />,
        Created: ({ created_at }) => <Time at={created_at} />,
      }}
    />
  );
}
