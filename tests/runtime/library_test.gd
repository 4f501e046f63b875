extends TestCase


func test_extension_is_loaded():
	check(GDExtensionManager.is_extension_loaded("res://addons/ferrokit/ferrokit.gdextension"))
