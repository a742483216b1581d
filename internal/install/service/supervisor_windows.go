package service

import (
	"errors"
	"fmt"
	"html"
	"os"
	"os/user"
	"strings"

	"github.com/shirou/gopsutil/v4/process"
	"golang.org/x/sys/windows"
	"golang.org/x/text/encoding/unicode"
)

// SupervisorStarts says when the system starts an installed supervisor.
const SupervisorStarts = "whenever that user is logged on"

// supervisorTask runs on the user's desktop, with no time limit, and at the normal
// priority, which the games inherit. The second trigger brings back a supervisor that has ended.
const supervisorTask = `<?xml version="1.0" encoding="UTF-16"?>
<Task version="1.2" xmlns="http://schemas.microsoft.com/windows/2004/02/mit/task">
  <RegistrationInfo><Description>Keeps the game server and its headless clients running.</Description></RegistrationInfo>
  <Triggers>
    <LogonTrigger><UserId>%[1]s</UserId></LogonTrigger>
    <TimeTrigger>
      <Repetition><Interval>PT1M</Interval></Repetition>
      <StartBoundary>2020-01-01T00:00:00</StartBoundary>
    </TimeTrigger>
  </Triggers>
  <Principals>
    <Principal id="Author"><UserId>%[1]s</UserId><LogonType>InteractiveToken</LogonType><RunLevel>%[4]s</RunLevel></Principal>
  </Principals>
  <Settings>
    <MultipleInstancesPolicy>IgnoreNew</MultipleInstancesPolicy>
    <DisallowStartIfOnBatteries>false</DisallowStartIfOnBatteries>
    <StopIfGoingOnBatteries>false</StopIfGoingOnBatteries>
    <ExecutionTimeLimit>PT0S</ExecutionTimeLimit>
    <Priority>4</Priority>
  </Settings>
  <Actions Context="Author">
    <Exec><Command>%[2]s</Command><Arguments>%[3]s</Arguments></Exec>
  </Actions>
</Task>
`

// Advice says where to look if the supervisor does not come up.
func (s Supervisor) Advice() string {
	return `it starts only while its user is logged on to a desktop; its log is %LocalAppData%\` + Service(s).Name() + `\supervisor\supervisor.log`
}

// The values of a task's RunLevel.
const (
	usualRights   = "LeastPrivilege"
	highestRights = "HighestAvailable"
)

// Installation asks the system.
func (s Supervisor) Installation() Installation {
	task, err := readTask(s.Name())
	if err != nil {
		return Installation{}
	}
	login := Login{User: task.User, Elevated: task.RunLevel == highestRights}
	if account, err := user.LookupId(task.User); err == nil {
		login.User = account.Username
	}
	return Installation{Login: login, Time: task.written}
}

func (s Supervisor) register(program, file string, login Login) (string, error) {
	owner, err := user.Current()
	if login.User != "" {
		owner, err = user.Lookup(login.User)
	}
	if err != nil {
		return "", fmt.Errorf("cannot find the account %q: %w", login.User, err)
	}
	if err := grant(file, owner.Uid, windows.FILE_GENERIC_READ); err != nil {
		return "", err
	}
	rights := usualRights
	if login.Elevated {
		rights = highestRights
	}
	task := fmt.Sprintf(supervisorTask, owner.Uid, html.EscapeString(program), html.EscapeString(s.arguments()+`"`+file+`"`), rights)
	if err := s.createTask(task); err != nil {
		return "", err
	}
	if err := s.stop(); err != nil {
		return "", err
	}
	// This fails while the user is not logged on, and then the logon starts it.
	_, _ = command("schtasks", "/run", "/tn", s.Name())
	return owner.Username, nil
}

func (s Supervisor) createTask(task string) error {
	file, err := os.CreateTemp("", "hcd-*.xml")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	_, err = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Writer(file).Write([]byte(task))
	err = errors.Join(err, file.Close())
	if err == nil {
		_, err = command("schtasks", "/create", "/tn", s.Name(), "/xml", file.Name(), "/f")
	}
	return err
}

// Uninstall stops and removes the supervisor, and leaves the games running.
func (s Supervisor) Uninstall() error {
	if _, err := command("schtasks", "/delete", "/tn", s.Name(), "/f"); err != nil {
		return errors.Join(s.notInstalled(), err)
	}
	return s.stop()
}

// stop ends the task's own process. Ending the task might take the games with it.
func (s Supervisor) stop() error {
	processes, err := process.Processes()
	for _, p := range processes {
		if line, _ := p.Cmdline(); !strings.Contains(strings.ReplaceAll(line, `"`, ""), `\hcd.exe `+s.arguments()) {
			continue
		}
		if running, unfound := os.FindProcess(int(p.Pid)); unfound == nil {
			if err := running.Kill(); err != nil {
				return fmt.Errorf("cannot stop the supervisor, process %d: %w", p.Pid, err)
			}
			_, _ = running.Wait()
		}
	}
	return err
}
