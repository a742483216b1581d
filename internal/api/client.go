package api

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"hcd/internal/config"
)

// Client calls the API of one agent.
type Client struct {
	// Address is the agent's --http address.
	Address string
	// Token is needed if the agent has one.
	Token string
}

// ClientOf returns a client of the agent that has these settings.
func ClientOf(settings config.Config) Client {
	return Client{Address: config.Dialable(settings.HTTP), Token: settings.Token}
}

// direct ignores proxy variables, which are meant for the internet.
var direct = &http.Client{Transport: &http.Transport{IdleConnTimeout: 30 * time.Second}}

// Get reads a route, such as "/v1/status", into answer.
func (c Client) Get(ctx context.Context, path string, answer any) error {
	return c.do(ctx, http.MethodGet, path, nil, answer, 5*time.Second)
}

// Download is Get for an answer that may be large. If answer is an io.Writer, it gets the body as it is.
func (c Client) Download(ctx context.Context, path string, answer any) error {
	return c.do(ctx, http.MethodGet, path, nil, answer, time.Minute)
}

// Post sends a write and reads the reply into answer, which may be nil.
func (c Client) Post(ctx context.Context, path string, write, answer any) error {
	body, err := json.Marshal(write)
	if err != nil {
		return err
	}
	return c.do(ctx, http.MethodPost, path, body, answer, 30*time.Second)
}

// Status reads the agent's status.
func (c Client) Status(ctx context.Context) (status Status, err error) {
	err = c.Get(ctx, "/v1/status", &status)
	return status, err
}

func (c Client) do(ctx context.Context, method, path string, body []byte, answer any, timeout time.Duration) error {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, method, "http://"+c.Address+path, bytes.NewReader(body))
	if err != nil {
		return fmt.Errorf("%q is not an address such as 127.0.0.1:7461", c.Address)
	}
	request.Header.Set("Content-Type", "application/json")
	if c.Token != "" {
		request.Header.Set("Authorization", "Bearer "+c.Token)
	}
	response, err := direct.Do(request)
	if err != nil {
		return Unreachable(c.Address, "http", errors.Unwrap(err))
	}
	defer response.Body.Close()
	reply := json.NewDecoder(response.Body)
	if response.StatusCode != http.StatusOK {
		failed := failure{status: response.StatusCode}
		if reply.Decode(&failed) == nil && failed.Cause != "" {
			return failed
		}
	} else if file, raw := answer.(io.Writer); raw {
		_, err := io.Copy(file, response.Body)
		return err
	} else if answer == nil || reply.Decode(answer) == nil {
		return nil
	}
	return fmt.Errorf("%s answered %q, but not as this version of hcd would: is it the agent's --http address?", c.Address, response.Status)
}

// Refused reports whether an error is an agent's own answer.
func Refused(err error) bool {
	_, refused := errors.AsType[failure](err)
	return refused
}

// Unreachable says which address had no agent, and what to do. flag names the flag that sets it.
func Unreachable(address, flag string, cause error) error {
	return fmt.Errorf("no agent answers at %s (%w)\nStart one with `hcd agent` or `hcd service start`, or give its address with --%s", address, cause, flag)
}
