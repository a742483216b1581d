package sqftest

// scenery holds the commands that a real mission uses for what the mock leaves out: weapons, combat, weather,
// the map's markers, roads and water. Each takes any operands. Only tolerated files may use them.
var scenery = table{}

// withoutEffect are the commands that do nothing here.
const withoutEffect = `
	addWeapon removeWeapon addMagazine removeMagazine addWeaponTurret removeWeaponTurret addMagazineTurret removeMagazineTurret
	removeAllWeapons removeAllItems addBackpack removeBackpack selectWeapon setVehicleAmmo setHit setFuel reload
	addWeaponCargoGlobal addMagazineCargoGlobal addBackpackCargoGlobal
	clearWeaponCargo clearMagazineCargo clearWeaponCargoGlobal clearMagazineCargoGlobal clearBackpackCargoGlobal

	setSkill setRank setIdentity setGroupId setCaptive allowFleeing allowDamage setFriend createCenter addScore
	setBehaviour setCombatMode setSpeedMode setFormation reveal doTarget doFire commandMove move flyInHeight land forceSpeed action
	setWaypointType setWaypointCompletionRadius setWaypointStatements setWaypointBehaviour setWaypointCombatMode
	setWaypointSpeed setWaypointFormation setWaypointTimeout setWaypointScript

	addVehicle allowCrewInImmobile allowGetIn orderGetIn unassignVehicle lock lockDriver
	assignAsDriver assignAsGunner assignAsCommander assignAsCargo

	setDir setVelocity setVectorUp setVectorDir setVectorDirAndUp attachTo detach enableSimulation hideObject inflame setFlagTexture
	setVehicleInit clearVehicleInit processInitCommands removeEventHandler removeAllEventHandlers

	setMarkerColor setMarkerColorLocal setMarkerSize setMarkerSizeLocal setMarkerAlpha setMarkerAlphaLocal setMarkerType setMarkerTypeLocal
	setMarkerText setMarkerTextLocal setMarkerShape setMarkerShapeLocal setMarkerBrushLocal setMarkerPos setMarkerPosLocal setMarkerDirLocal
	deleteMarker deleteMarkerLocal

	setDate skipTime setOvercast setRain setViewDistance kbAddTopic kbTell systemChat scriptName saveProfileNamespace debugLog
`

func init() {
	for names, answer := range map[string]any{
		withoutEffect: nil,

		"surfaceIsWater captive hasWeapon stopped": false,
		"someAmmo isEngineOn":                      true,
		"getDir direction damage getDammage score scoreSide getFriend fog overcast rain getTerrainHeightASL addEventHandler addMPEventHandler": 0,
		"fuel sunOrMoon":              1,
		"dayTime":                     12,
		"viewDistance":                3000,
		"primaryWeapon currentWeapon": "Rifle",
		"secondaryWeapon animationState markerType getMarkerType getMarkerColor markerText":                                         "",
		"assignedVehicle assignedDriver assignedGunner assignedCommander assignedTarget turretUnit unitBackpack":                    objNull,
		"weapons magazines weaponsTurret magazinesTurret assignedCargo nearRoads roadsConnectedTo switchableUnits selectBestPlaces": []any{},
		"getMagazineCargo getWeaponCargo getBackpackCargo":                                                                          []any{[]any{}, []any{}},
		"velocity":               []any{0, 0, 0},
		"vectorUp surfaceNormal": []any{0, 0, 1},
		"vectorDir":              []any{0, 1, 0},
		"boundingBox":            []any{[]any{-2, -2, -1}, []any{2, 2, 1}},
		"date":                   []any{2016, 6, 1, 12, 0},
	} {
		scenery.define(names, func(*thread, any, any) (any, bool) { return Value(answer), true })
	}
	scenery.define("isFlatEmpty", func(t *thread, position, _ any) (any, bool) { return positionOf(t.point(position)), true })
}
