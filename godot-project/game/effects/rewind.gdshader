// Turns the screen into worn blue videotape.
shader_type canvas_item;

uniform sampler2D screen : hint_screen_texture, filter_linear;

void fragment() {
	float band = smoothstep(0.9, 1.0, fract(SCREEN_UV.y * 1.5 + TIME * 1.3));
	vec3 seen = texture(screen, SCREEN_UV + vec2(band * 0.012, 0.0)).rgb;
	vec3 blue = dot(seen, vec3(0.45, 0.45, 0.1)) * vec3(0.55, 1.15, 1.6);
	float lines = 0.92 + 0.08 * sin(SCREEN_UV.y * 900.0);
	COLOR = vec4(mix(seen, blue, 0.75) * lines + band * 0.04, 1.0);
}
