import type { VNode } from 'preact';
import type { AccountResponseDto } from '../../../../src/modules/accounts/dto/account.dto.js';
import { openDeleteDialog, openEditDialog } from '../forms/resource-dialogs.js';
import { useIssuerList } from '../issuers/issuers-page.js';
import { OwnerKeysPanel } from '../keys/keys-pages.js';
import { ACCOUNTS_PATH } from '../paths.js';
import { navigateTo } from '../route.js';
import { PageHeading } from '../ui/headings.js';
import { Impact } from '../ui/impact.js';
import { ListPanel } from '../ui/list-page.js';
import { ResourcePage } from '../ui/resource-page.js';
import { useWorkspaceList } from '../workspaces/workspaces-page.js';
import { ACCOUNT_FIELDS } from './accounts-page.js';

const BACK: [string, string] = ['Accounts', 'accounts'];

function AccountView({ account, path }: { account: AccountResponseDto; path: string }): VNode {
  const renameAccount = (): void =>
    openEditDialog({ title: 'Rename account', path, resource: account, fields: ACCOUNT_FIELDS });
  const deleteAccount = (): void =>
    openDeleteDialog({
      name: account.name,
      description: <Impact path={path} heading="This ends, for good" />,
      path,
      resource: account,
      onSuccess: () => navigateTo('accounts'),
    });
  return (
    <>
      <PageHeading title={account.name} back={BACK} note={<code>{account.id}</code>}>
        <button onClick={renameAccount}>Rename</button>
        <button class="danger" onClick={deleteAccount}>
          Delete
        </button>
      </PageHeading>
      <ListPanel {...useWorkspaceList({ account_id: account.id })} />
      <OwnerKeysPanel title="Account keys" ownerField="account_id" ownerId={account.id} />
      <ListPanel {...useIssuerList(account.id)} />
    </>
  );
}

export function AccountPage({ id }: { id: string }): VNode {
  const path = `${ACCOUNTS_PATH}/${id}`;
  return (
    <ResourcePage<AccountResponseDto> path={path} noun="account" back={BACK}>
      {(account) => <AccountView account={account} path={path} />}
    </ResourcePage>
  );
}
