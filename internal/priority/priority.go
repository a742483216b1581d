// Package priority lets the agent go before the games on its host. They wait
// for it inside their frames, and it needs the processor only for moments.
package priority

// Raise lifts this process above normal ones, though never to real time.
// A priority that someone has chosen for the process stays.
func Raise() error { return raise() }
