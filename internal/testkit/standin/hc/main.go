// Command hc stands in for an HC's process, or with -launch=GAME for its launcher.
// It does as the standin.Server at -connect=ADDRESS says, and ends when that does.
package main

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"
)

func argument(key string) string {
	for _, word := range os.Args {
		if value, found := strings.CutPrefix(word, key+"="); found {
			return strings.Trim(value, `"`)
		}
	}
	return ""
}

func main() {
	if game := argument("-launch"); game != "" {
		launch(game)
		return
	}
	fmt.Println("started with", os.Args[1:])
	server, err := net.Dial("tcp", argument("-connect"))
	if err != nil {
		os.Exit(2)
	}
	fmt.Fprintln(server, os.Getpid(), argument("-name"))
	orders := bufio.NewReader(server)
	if order, _ := orders.ReadString('\n'); order == "fail\n" {
		fmt.Println("Steam is not signed in")
		os.Exit(3)
	}
	go func() {
		for range time.Tick(100 * time.Millisecond) {
			fmt.Fprintln(server, "beat")
		}
	}()
	_, _ = io.Copy(io.Discard, orders)
}

// launch starts the game with its own arguments, and with -stay waits for it, as Sandboxie's Start.exe can.
func launch(game string) {
	cmd := exec.Command(game, slices.DeleteFunc(slices.Clone(os.Args[1:]), func(word string) bool { return strings.HasPrefix(word, "-launch=") })...)
	if err := cmd.Start(); err != nil {
		fmt.Println(err)
		os.Exit(1)
	}
	if slices.Contains(os.Args, "-stay") {
		_ = cmd.Wait()
		// It stays for as long as the server does.
		if server, err := net.Dial("tcp", argument("-connect")); err == nil {
			_, _ = io.Copy(io.Discard, server)
		}
	}
}
