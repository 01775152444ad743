package code

// Spawned is the property of a parallel loop whose iterations the program spawned one by one, or had dealt out so.
const Spawned = "weft.loop.spawned"
