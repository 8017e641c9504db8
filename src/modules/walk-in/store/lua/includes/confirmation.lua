-- Requests a confirmation from the first entry of a queue, and handles its deadline.
--- include entry-queue.lua

local Confirmation = {}

do
  local function requestConfirmation(queue, entry)
    entry.state, entry.requestedMs = 'confirmation_required', nowMs
    entry.confirmByMs = math.ceil(nowMs / 1000 + queue.settings.confirmationS) * 1000
    Entries.save(queue, entry)
    queue.confirmationTimers.setAnnouncedDeadline(entry.id, entry.confirmByMs)
    PositionLog.flushEntry(queue, entry)
    Events.emit(queue, 'confirmation_required', entry.id, { confirmByMs = entry.confirmByMs })
  end

  -- Returns whether a confirmation was requested.
  function Confirmation.requestFromHead(queue)
    local first = queue.settings.confirmationS and Entries.loadFirst(queue)
    if not first or first.state ~= 'waiting' or first.isInPerson then return false end
    requestConfirmation(queue, first)
    return true
  end

  -- Cancels the confirmation deadline, and sets the entry's `state`.
  function Confirmation.endRequest(queue, entry, state)
    entry.state, entry.requestedMs, entry.confirmByMs = state, nil, nil
    Entries.save(queue, entry)
    queue.confirmationTimers.cancel(entry.id)
  end

  -- Handles an entry's timer, which fires at its deadline or when an outage ends.
  function Confirmation.handleTimer(queue, entry)
    if not queue.settings.confirmationS then
      Confirmation.endRequest(queue, entry, 'waiting')
    elseif Uptime.evaluateDeadline(entry.requestedMs, entry.confirmByMs) == 'renew' then
      requestConfirmation(queue, entry)
    else
      EntryQueue.finishEntry(queue, entry, 'expired', { reason = 'confirmation_timeout' })
    end
  end
end
