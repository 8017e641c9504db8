/** Emitted inside the transaction that deletes an account. A listener's error rolls it back. */
export class AccountDeletingEvent {
  static readonly eventName = 'account.deleting';

  constructor(readonly accountId: string) {}
}
