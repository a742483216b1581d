package sqftest

// Orders change nothing in the world: a test sees them through OnOrder.
func init() {
	order := func(t *thread, unit *Object, command string, argument any) any {
		t.world.OnOrder(unit, command, Plain(argument))
		return nil
	}
	for _, name := range []string{"enableAI", "disableAI", "setUnitPos"} {
		binary(name, func(t *thread, unit *Object, s string) any { return order(t, unit, name, s) })
	}
	for _, name := range []string{"doWatch", "doFollow"} {
		binary(name, func(t *thread, unit, target *Object) any { return order(t, unit, name, target) })
	}
	for _, name := range []string{"doMove", "doFollow", "doWatch"} {
		binary(name, func(t *thread, units *Array, argument any) any {
			for _, unit := range units.Items {
				order(t, as[*Object](t, unit), name, argument)
			}
			return nil
		})
	}
	unary("doStop", func(t *thread, unit *Object) any { return order(t, unit, "doStop", nil) })
	binary("doMove", func(t *thread, unit *Object, position *Array) any {
		t.point(position)
		return order(t, unit, "doMove", position)
	})
}
