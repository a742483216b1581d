package sqftest

// Motion is the part of an Object that tells how it moves.
type Motion struct{}
