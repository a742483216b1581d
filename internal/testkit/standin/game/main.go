// Command game stands in for a game server, an HC or a launcher.
package main

import (
	"fmt"
	"os"

	"hcd/internal/sim/program"
)

func main() {
	if err := program.Run(os.Args); err != nil {
		fmt.Println(err)
		os.Exit(3)
	}
}
