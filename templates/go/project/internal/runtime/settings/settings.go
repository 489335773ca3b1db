// Package settings fills structs from the environment and from .env.
package settings

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/caarlos0/env/v11"
)

// Values maps the name of each setting that is given, and not empty, to its text.
type Values map[string]string

// FromEnvironment returns the environment on top of defaults, of which the later ones win.
func FromEnvironment(defaults ...map[string]string) Values {
	values := Values{}
	for _, layer := range append(defaults, env.ToMap(os.Environ())) {
		for name, value := range layer {
			if value != "" {
				values[name] = value
			}
		}
	}
	return values
}

// Declared returns, for each setting that the struct at target declares, whether it must be given.
func Declared(target any) map[string]bool {
	declared := map[string]bool{}
	fields, _ := env.GetFieldParams(target) // Parse reports a struct that is wrong.
	for _, field := range fields {
		declared[field.Key] = (field.Required || field.NotEmpty) && !field.HasDefaultValue
	}
	return declared
}

// Parse fills the struct at target by its env tags. It reports every wrong setting by name, and
// never with its value, which may be secret. In a setting that ends in _SECONDS, a duration is a
// plain number. The tags min and oneOf narrow a number and a string.
func (v Values) Parse(target any) error {
	t := reflect.TypeOf(target).Elem()
	given := Values{} // Never nil, which package env would take for the process's environment.
	maps.Copy(given, v)
	var errs []error
	for _, field := range reflect.VisibleFields(t) {
		name := nameOf(field)
		text, ok := given[name]
		if !ok {
			if text, ok = field.Tag.Lookup("envDefault"); !ok {
				continue
			}
		}
		var err error
		if given[name], err = normalise(field, name, text); err != nil {
			errs = append(errs, fmt.Errorf("%s: %w", name, err))
			delete(given, name)
		}
	}
	if errs != nil {
		return errors.Join(errs...)
	}

	all, _ := errors.AsType[env.AggregateError](env.ParseWithOptions(target, env.Options{Environment: given}))
	for _, err := range all.Errors {
		switch e := err.(type) {
		case env.VarIsNotSetError:
			err = fmt.Errorf("%s: is not set", e.Key)
		case env.ParseError:
			name := e.Name
			if field, ok := t.FieldByName(name); ok {
				name = nameOf(field)
			}
			if hint, ok := errors.AsType[Hint](e.Err); ok {
				err = fmt.Errorf("%s: %w", name, hint)
			} else {
				err = fmt.Errorf("%s: is not a valid %s", name, e.Type)
			}
		}
		errs = append(errs, err)
	}
	return errors.Join(errs...)
}

// A Hint is an error from a setting's UnmarshalText that is safe to show.
type Hint string

func (h Hint) Error() string { return string(h) }

func nameOf(field reflect.StructField) string {
	name, _, _ := strings.Cut(field.Tag.Get("env"), ",")
	return name
}

// normalise checks text against the field's tags, and spells it as package env reads it.
func normalise(field reflect.StructField, name, text string) (string, error) {
	word := strings.ToLower(strings.TrimSpace(text))
	number, notNumber := strconv.ParseFloat(word, 64)
	if least, err := strconv.ParseFloat(field.Tag.Get("min"), 64); err == nil && (notNumber != nil || number < least) {
		return "", fmt.Errorf("must be a number, at least %v", least)
	}
	switch choices := strings.Fields(field.Tag.Get("oneOf")); {
	case len(choices) > 0 && !slices.Contains(choices, word):
		return "", fmt.Errorf("must be one of %s", strings.Join(choices, ", "))
	case len(choices) > 0:
		return word, nil
	case field.Type.Kind() == reflect.Bool && slices.Contains([]string{"yes", "on", "no", "off"}, word):
		return strconv.FormatBool(word == "yes" || word == "on"), nil
	case field.Type == reflect.TypeFor[time.Duration]() && strings.HasSuffix(name, "_SECONDS"):
		if notNumber != nil || number < 0 {
			return "", errors.New("must be a number of seconds")
		}
		return word + "s", nil
	}
	return text, nil
}
