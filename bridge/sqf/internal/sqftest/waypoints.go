package sqftest

import "slices"

// route is a group's waypoints, after the one at which it began. No group ever reaches one.
type route struct {
	points  [][3]float64
	current int // counted from the first of points
}

// waypoint reads [group, index]. The index is one into the route's points, or -1 if there is no such point.
func (t *thread) waypoint(a *Array) (*Group, int) {
	g := as[*Group](t, t.items(a, 2, 2)[0])
	i := int(as[float32](t, a.Items[1])) - 1
	if g.null() || i < 0 || i >= len(g.route.points) {
		return g, -1
	}
	return g, i
}

func init() {
	binary("addWaypoint", func(t *thread, g *Group, a *Array) any {
		if g.null() {
			return &Array{}
		}
		g.route.points = append(g.route.points, t.point(t.items(a, 2, 3)[0]))
		t.world.OnOrder(g.leader(), "addWaypoint", Plain(a.Items[0]))
		return Value([]any{g, len(g.route.points)})
	})
	unary("waypoints", func(_ *thread, g *Group) any {
		waypoints := []any{}
		for i := 0; !g.null() && i <= len(g.route.points); i++ {
			waypoints = append(waypoints, []any{g, i})
		}
		return Value(waypoints)
	})
	unary("currentWaypoint", func(_ *thread, g *Group) any {
		if g.null() {
			return float32(0)
		}
		return float32(g.route.current + 1)
	})
	binary("setCurrentWaypoint", func(t *thread, _ *Group, a *Array) any {
		if g, i := t.waypoint(a); i >= 0 {
			g.route.current = i
		}
		return nil
	})
	unary("deleteWaypoint", func(t *thread, a *Array) any {
		if g, i := t.waypoint(a); i >= 0 {
			g.route.points = slices.Delete(g.route.points, i, i+1)
			g.route.current = min(g.route.current, len(g.route.points))
		}
		return nil
	})
	unary("waypointPosition", func(t *thread, a *Array) any {
		if g, i := t.waypoint(a); i >= 0 {
			return positionOf(g.route.points[i])
		}
		return positionOf([3]float64{})
	})
}
