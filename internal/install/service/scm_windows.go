package service

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sys/windows"
	"golang.org/x/sys/windows/svc"
	"golang.org/x/sys/windows/svc/mgr"

	"hcd/internal/config"
)

const (
	account = `NT AUTHORITY\LocalService`
	// patience is how long a start or a stop may take.
	patience = time.Minute
	// restartDelay is how long Windows waits before it restarts the service after a failure.
	restartDelay = 2 * time.Second
	// probeEvery makes an agent count as hung after 30 s, as systemd's watchdog does.
	probeEvery = 30 * time.Second / missedProbes
)

// Allowed says why this process cannot change services, if it cannot.
func Allowed() error {
	if !config.Privileged() {
		return errors.New(`only an administrator can change services: open the prompt with "Run as administrator"`)
	}
	return nil
}

// Run runs the agent under Windows' service manager.
func (s Service) Run(ctx context.Context, agent Agent) error {
	// Only the service manager may stop it: Go turns any user's logoff into SIGTERM, which ends ctx.
	h := &handler{ctx: context.WithoutCancel(ctx), agent: agent}
	if err := svc.Run(s.Name(), h); err != nil {
		return fmt.Errorf("--service is for Windows' service manager; use `hcd service start`: %w", err)
	}
	return h.err
}

type handler struct {
	ctx   context.Context
	agent Agent
	err   error
}

// Execute ends with code 0 after a stop or `hcd leave`. Any other end makes Windows restart the service.
func (h *handler) Execute(_ []string, requests <-chan svc.ChangeRequest, states chan<- svc.Status) (ownCode bool, code uint32) {
	ctx, stop := context.WithCancel(h.ctx)
	defer stop()
	hint := uint32(patience.Milliseconds())
	states <- svc.Status{State: svc.StartPending, WaitHint: hint}
	ended := make(chan error, 2)
	go func() {
		ended <- h.agent(ctx, func(probe func() error) {
			go func() {
				if hangs(ctx, time.Tick(probeEvery), probe) {
					ended <- errors.New("the agent has stopped answering, so it ends for Windows to start it again")
				}
			}()
			states <- svc.Status{State: svc.Running, Accepts: svc.AcceptStop | svc.AcceptShutdown}
		})
	}()
	for {
		select {
		case h.err = <-ended:
			if h.err != nil && ctx.Err() == nil {
				return true, 1
			}
			return false, 0
		case request := <-requests:
			switch request.Cmd {
			case svc.Interrogate:
				states <- request.CurrentStatus
			case svc.Stop, svc.Shutdown:
				states <- svc.Status{State: svc.StopPending, WaitHint: hint}
				stop()
			}
		}
	}
}

func programPlaces(string) (program, libraries string) {
	dir := filepath.Join(cmp.Or(os.Getenv("ProgramW6432"), os.Getenv("ProgramFiles"), `C:\Program Files`), "hcd")
	return filepath.Join(dir, "hcd.exe"), dir
}

// open asks for no more than access, so that any user may see the status.
func (s Service) open(access uint32) (*mgr.Service, error) {
	manager, err := windows.OpenSCManager(nil, nil, windows.SC_MANAGER_CONNECT)
	if err != nil {
		return nil, err
	}
	defer func() { _ = windows.CloseServiceHandle(manager) }()
	handle, err := windows.OpenService(manager, windows.StringToUTF16Ptr(s.Name()), access)
	return &mgr.Service{Name: s.Name(), Handle: handle}, err
}

func (s Service) with(access uint32, use func(*mgr.Service) error) error {
	service, err := s.open(access)
	if err != nil {
		return err
	}
	defer service.Close()
	return use(service)
}

func (s Service) register(program string, settings config.Config) error {
	if err := s.grantAccess(settings); err != nil {
		return err
	}
	if err := s.create(program); err != nil && !errors.Is(err, windows.ERROR_SERVICE_EXISTS) {
		return fmt.Errorf("cannot create the service: %w", err)
	}
	return s.with(windows.SERVICE_ALL_ACCESS, func(service *mgr.Service) error {
		// An account that the operator has chosen stays.
		err := windows.ChangeServiceConfig(service.Handle, windows.SERVICE_NO_CHANGE, mgr.StartAutomatic, windows.SERVICE_NO_CHANGE,
			windows.StringToUTF16Ptr(`"`+program+`" agent --service`+s.flag()), nil, nil, nil, nil, nil, nil)
		// Windows repeats the last action for ever.
		restart := mgr.RecoveryAction{Type: mgr.ServiceRestart, Delay: restartDelay}
		onErrors := service.SetRecoveryActionsOnNonCrashFailures(true)
		if errors.Is(onErrors, windows.ERROR_INVALID_LEVEL) {
			onErrors = nil // Wine has no such option
		}
		onCrashes := service.SetRecoveryActions([]mgr.RecoveryAction{restart, restart, restart}, uint32(time.Hour.Seconds()))
		if err := errors.Join(err, onErrors, onCrashes); err != nil {
			return fmt.Errorf("cannot configure the service: %w", err)
		}
		return nil
	})
}

func (s Service) create(program string) error {
	manager, err := mgr.Connect()
	if err != nil {
		return err
	}
	defer func() { _ = manager.Disconnect() }()
	service, err := manager.CreateService(s.Name(), program, mgr.Config{
		DisplayName: s.Name(), Description: "Watches an Arma server and its headless clients.",
		StartType: mgr.StartAutomatic, ErrorControl: mgr.ErrorNormal, ServiceStartName: account,
	})
	if err != nil {
		return err
	}
	return service.Close()
}

func (s Service) unregister() error { return s.with(windows.DELETE, (*mgr.Service).Delete) }

func (s Service) start() error {
	if state, err := s.settle(); err != nil || state == Running {
		return err
	}
	var err error
	// A service that has just stopped is refused until its process has ended too.
	if _, late := s.await(func(state string) bool {
		err = s.with(windows.SERVICE_START, func(service *mgr.Service) error { return service.Start() })
		return state == Running || !errors.Is(err, windows.ERROR_SERVICE_ALREADY_RUNNING)
	}); late != nil {
		return late
	}
	if err != nil && !errors.Is(err, windows.ERROR_SERVICE_ALREADY_RUNNING) {
		return err
	}
	state, err := s.settle()
	if err == nil && state != Running {
		return errors.New("it ended at once")
	}
	return err
}

func (s Service) stop() error {
	if state, err := s.settle(); err != nil || state != Running {
		return err
	}
	err := s.with(windows.SERVICE_STOP, func(service *mgr.Service) error {
		_, err := service.Control(svc.Stop)
		return err
	})
	if err == nil {
		_, err = s.await(func(state string) bool { return state != Running && state != Stopping })
	}
	return err
}

// stayStopped also sees off a restart that Windows has queued after a failure.
// That cannot be cancelled, but it comes to nothing while the service is disabled.
func (s Service) stayStopped() error {
	return s.with(windows.SERVICE_QUERY_CONFIG|windows.SERVICE_CHANGE_CONFIG, func(service *mgr.Service) error {
		setStart := func(start uint32) error {
			return windows.ChangeServiceConfig(service.Handle, windows.SERVICE_NO_CHANGE, start, windows.SERVICE_NO_CHANGE, nil, nil, nil, nil, nil, nil, nil)
		}
		before, err := startType(service)
		if err == nil {
			err = setStart(mgr.StartDisabled)
		}
		if err != nil {
			return err
		}
		err = s.stop()
		if err == nil {
			time.Sleep(restartDelay + time.Second)
		}
		return errors.Join(err, setStart(before))
	})
}

// startType asks for less than mgr's Config, some of which Wine does not have.
func startType(service *mgr.Service) (uint32, error) {
	var answer struct {
		windows.QUERY_SERVICE_CONFIG
		texts [8 << 10]byte // the documented limit
	}
	var needed uint32
	err := windows.QueryServiceConfig(service.Handle, &answer.QUERY_SERVICE_CONFIG, uint32(len(answer.texts)), &needed)
	return answer.StartType, err
}

// settle waits until the service is neither starting nor stopping.
func (s Service) settle() (state string, err error) {
	return s.await(func(state string) bool { return state != Starting && state != Stopping })
}

func (s Service) await(done func(state string) bool) (string, error) {
	for deadline := time.Now().Add(patience); ; time.Sleep(100 * time.Millisecond) {
		status, err := s.Status()
		if err != nil || done(status.State) {
			return status.State, err
		}
		if time.Now().After(deadline) {
			return "", fmt.Errorf("service %s is still %s after %v", s.Name(), status.State, patience)
		}
	}
}

// Status asks the system.
func (s Service) Status() (Status, error) {
	var found svc.Status
	err := s.with(windows.SERVICE_QUERY_STATUS, func(service *mgr.Service) (err error) {
		found, err = service.Query()
		return err
	})
	if errors.Is(err, windows.ERROR_SERVICE_DOES_NOT_EXIST) {
		return Status{Name: s.Name(), State: NotInstalled}, nil
	}
	status := Status{Name: s.Name(), State: Stopped}
	if state, alive := map[svc.State]string{svc.Running: Running, svc.StartPending: Starting, svc.StopPending: Stopping}[found.State]; alive {
		status.State = state
		status.PID = int(found.ProcessId)
	} else if code := windows.Errno(found.Win32ExitCode); code != 0 && code != windows.ERROR_SERVICE_NEVER_STARTED {
		status.State = Failed
	}
	if status.State == Running && hasEnded(found.ProcessId) {
		status.State = Failed
		status.PID = 0
	}
	return status, err
}

// hasEnded sees a crash before the service manager has, which under Wine is never.
func hasEnded(pid uint32) bool {
	process, err := windows.OpenProcess(windows.SYNCHRONIZE, false, pid)
	if err != nil {
		return errors.Is(err, windows.ERROR_INVALID_PARAMETER)
	}
	defer func() { _ = windows.CloseHandle(process) }()
	event, _ := windows.WaitForSingleObject(process, 0)
	return event == windows.WAIT_OBJECT_0
}
