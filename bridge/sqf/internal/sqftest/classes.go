package sqftest

import (
	"regexp"
	"strings"
	"sync"
)

// kind is what the mock knows of a class. The game's own config is not to be had, so it goes by the class's name.
type kind struct {
	names *regexp.Regexp
	bases map[string]bool
	seats map[string]int // by role
}

func newKind(names, bases string, seats map[string]int) *kind {
	return &kind{names: regexp.MustCompile("(?i)" + names), bases: setOf("All " + bases), seats: seats}
}

const landVehicle = "AllVehicles Land LandVehicle "

// kinds is in order: a class is of the first kind that its name matches.
var kinds = []*kind{
	newKind(`logic|^FunctionsManager`, "Logic", nil),
	newKind(`^land_|warfareB|box|^fort|^misc_|^flag|^sign|^HeliH|_unfolded`, "Static Building", nil),
	newKind(`soldier|^FR_|pilot|crew|commander|_force|villager|woodlander|worker|bonesetter|warlord|functionary`, "AllVehicles Land Man CAManBase", nil),
	newKind(`^(A10|AV8B|An2|C130|F35|L159|L39|MQ9|MV22|Pchela|Su\d)`, "AllVehicles Air Plane", map[string]int{"driver": 1}),
	newKind(`^(AH\d|AW159|CH_47|Ka\d|MH\d|Mi\d|UH\d|BAF_(Apache|Merlin))`, "AllVehicles Air Helicopter", map[string]int{"driver": 1, "gunner": 1, "cargo": 8}),
	newKind(`boat|^(PBX|RHIB|Zodiac)`, "AllVehicles Ship", map[string]int{"driver": 1, "cargo": 4}),
	newKind(`^(2S6|AAV|BMP|BVP|M113(_|A)|M1A|M2A|M6_|MLRS|T\d\d(_|M|$)|ZSU|BAF_FV)`, landVehicle+"Tank", map[string]int{"driver": 1, "gunner": 1, "commander": 1}),
	newKind(`^(BRDM|BTR|LAV|M11[23]\d|Pandur)`, landVehicle+"Car Wheeled_APC", map[string]int{"driver": 1, "gunner": 1, "cargo": 6}),
	newKind(`tripod|_pod|nest|^(2b14|AGS|D30|DSHKM|KORD|M119|M252|M2Static|Metis|SearchLight|SPG9|ZU23)`, landVehicle+"StaticWeapon", map[string]int{"gunner": 1}),
	newKind(`_(MG|HMG|GMG|M2|MK19|TOW|PK|DSHKM|SPG9|AGS30|ZU23)|Avenger|Jackal|GRAD|RM70|Vodnik`, landVehicle+"Car", map[string]int{"driver": 1, "gunner": 1, "cargo": 2}),
	newKind(`truck|car_|ATV|SUV|UAZ|Ural|V3S|MTVR|Kamaz|T810|HMMWV|Dingo|Rover|Offroad|Lada|Skoda|Volha|Ikarus|hilux|datsun|TT650|M1030`, landVehicle+"Car", map[string]int{"driver": 1, "cargo": 6}),
}

var (
	otherKind   = newKind(``, "", nil)
	kindsByName sync.Map
)

func kindOf(class string) *kind {
	if known, ok := kindsByName.Load(class); ok {
		return known.(*kind)
	}
	matching := filter(kinds, func(k *kind) bool { return k.names.MatchString(class) })
	first := append(matching, otherKind)[0]
	kindsByName.Store(class, first)
	return first
}

func isKindOf(class, base string) bool {
	return strings.EqualFold(class, base) || kindOf(class).bases[strings.ToLower(base)]
}

func (o *Object) isKindOf(base string) bool { return o.exists() && isKindOf(o.Class, base) }

// gameConfig has a class for any name under CfgVehicles and the like, and next to nothing in it.
func gameConfig() *config {
	root := &config{}
	root.invent = func(list string) *config {
		return &config{name: list, invent: func(class string) *config {
			cargo := &config{name: "transportSoldier", value: float32(kindOf(class).seats["cargo"])}
			return &config{name: class, entries: []*config{cargo, {name: "displayName", value: class}}}
		}}
	}
	return root
}

func init() {
	binary("isKindOf", func(_ *thread, class, base string) any { return isKindOf(class, base) })
	binary("isKindOf", func(_ *thread, o *Object, base string) any { return o.isKindOf(base) })
	nular("configFile", func(*thread) any { return gameConfig() })
}
