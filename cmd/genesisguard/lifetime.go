package main

import (
	"errors"
	"strconv"
	"strings"
	"time"
)

// lifetime is a flag's duration that may also be a number of days.
type lifetime time.Duration

func (l *lifetime) Set(text string) error {
	if number, inDays := strings.CutSuffix(text, "d"); inDays {
		if days, err := strconv.ParseUint(number, 10, 32); err == nil {
			text = strconv.FormatUint(24*days, 10) + "h"
		}
	}
	duration, err := time.ParseDuration(text)
	if err != nil {
		return errors.New("write a duration such as 90m, 8h or 7d")
	}
	*l = lifetime(duration)
	return nil
}

func (l *lifetime) String() string {
	if *l == 0 {
		return "0" // the help then shows no default
	}
	return time.Duration(*l).String()
}

func (*lifetime) Type() string { return "duration" }
