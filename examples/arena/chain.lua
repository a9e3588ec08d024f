-- A mod for the arena: gold mobs explode when they die, and may set each other off.
events.declare("chain.Exploded", {"at"})  -- For other mods to hear.

events.on("Died", function(died)
  if died.elite then events.raise("chain.Exploded", {at = died.at}) end
end)

events.on("chain.Exploded", function(explosion)
  events.post("Blast", {at = explosion.at, radius = 70})
  events.post("Reward", {points = 100})
end)
