extends TestCase
## Runs examples that it reads from the manual's Markdown.

const FENCE := "```"
const GDSCRIPT := FENCE + "gdscript\n"

## They stay in the resource cache only while they are held.
var _provided: Array[Resource] = []


static func text_of(page: String) -> String:
	return FileAccess.get_file_as_string(checkout().path_join(page))


## The first GDScript block of a page, indented with tabs.
static func example(page: String) -> String:
	var code := text_of(page).get_slice(GDSCRIPT, 1).get_slice(FENCE, 0)
	return RegEx.create_from_string("(?m)(?:^|\\G) {4}").sub(code, "\t", true)


func compile(source: String) -> GDScript:
	var script := GDScript.new()
	script.source_code = source
	check_eq(script.reload(), OK, source)
	return script


## Adds a node with this script to the tree.
func add(source: String) -> Node:
	var node: Node = compile(source).new()
	add_child(node)
	return node


## Runs an example that is a list of statements, and gives the value of `outcome` after it.
func run(statements: String, outcome: String, world: KitWorld2D = null):
	var body := statements + "return " + outcome
	return compile("func run(world: KitWorld2D):\n" + body.indent("\t")).new().run(world)


## Makes a resource the one that an example gets from this path.
func provide(path: String, resource: Resource):
	resource.take_over_path(path)
	_provided.append(resource)


func scene_of(node: Node) -> PackedScene:
	var scene := PackedScene.new()
	scene.pack(node)
	node.free()
	return scene


func new_world() -> KitWorld2D:
	var world := KitWorld2D.new()
	add_child(world)
	return world
