package config

import (
	"cmp"
	"os"
	"strings"

	"github.com/spf13/pflag"
	"github.com/spf13/viper"
)

// FindAgent reads only the addresses and the token, for a command whose file has a fault
// elsewhere. It finds nothing if the default address might be that of another fleet.
func FindAgent(flags *pflag.FlagSet) (c Config, found bool) {
	source, err := find(flags)
	if err != nil || source.File == "" {
		return c, false
	}
	file := viper.New()
	file.SetConfigFile(source.File)
	file.SetConfigType("yaml")
	readable := file.ReadInConfig() == nil
	c = Default()
	c.Source = source
	address := cmp.Or(given(flags, "http"), file.GetString("http"))
	found = address != "" || readable && given(flags, "config")+given(flags, "instance") == ""
	c.HTTP = Dialable(tidyAddress(strings.TrimSuffix(strings.TrimPrefix(cmp.Or(address, c.HTTP), "http://"), "/")))
	c.Bridge = tidyAddress(cmp.Or(given(flags, "bridge"), file.GetString("bridge"), c.Bridge))
	c.Token = cmp.Or(os.Getenv(variable("token")), file.GetString("token"))
	return c, found
}
