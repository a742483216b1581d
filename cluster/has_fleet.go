package cluster

// HasFleet reports whether a data directory belongs to a fleet. Its node may be running.
func HasFleet(dataDir string) bool {
	me, _ := (&home{dir: dataDir}).read()
	return me.Fleet != ""
}
