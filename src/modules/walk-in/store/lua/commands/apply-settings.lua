--[[
  Applies changed settings immediately, instead of on the next request.

  Input:  queueId, settings
  Result: { outcome }; outcome is done or no_queue
  Events: confirmation_required,
          and those of due timeouts (see process-timeouts.lua)
]]
--- include ../includes/transition.lua

return Transition.run(input.queueId, input.settings, function() return 'done' end)
