class_name TestCase
extends HarnessCase
## Base of the files named *_test.gd, whose test_* methods may await.
##
## A test fails on a failed check, on no check at all, and on any engine error or warning that it
## did not claim with [method check_error].


## Passes when the values are equal and of one type.
func check_eq(actual, expected, what := "value") -> bool:
	var same = typeof(actual) == typeof(expected) and actual == expected
	if actual == null and expected == null:
		same = true
	if same:
		return check(true)
	return check(false, "%s: expected %s, got %s" % [what, _show(expected), _show(actual)])


## Passes when two numbers or vectors are at most the tolerance apart.
func check_near(actual, expected, tolerance: float, what := "value") -> bool:
	var difference = actual - expected
	var distance = (
		abs(difference) if difference is float or difference is int else difference.length()
	)
	var message := "%s: expected %s ± %s, got %s" % [what, expected, tolerance, actual]
	return check(distance <= tolerance, message)


## Claims the errors since the last claim: passes when there is exactly one, and it holds the text.
func check_error(text: String) -> bool:
	return check_errors([text])


## Like [method check_error], for several errors in order.
func check_errors(texts: Array) -> bool:
	var errors := error_log.take()
	var matches := errors.size() == texts.size()
	for i in mini(errors.size(), texts.size()):
		matches = matches and texts[i] in errors[i]
	return check(matches, "expected errors with %s, got %s" % [texts, errors])


## Passes when the result of [method run_godot] shows exit code 0 and no error, panic or leak.
func check_clean_exit(run: Dictionary) -> bool:
	var clean: bool = run.code == 0
	for word in ["ERROR", "WARNING", "leaked", "panic"]:
		clean = clean and word not in run.output
	return check(clean, "exit code %d, output:\n%s" % [run.code, run.output])


func _show(value) -> String:
	return str(value) if typeof(value) == TYPE_OBJECT else var_to_str(value).left(400)
