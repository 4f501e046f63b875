// Stirs the red parts of the lava's tiles, and leaves their rims as they are.
shader_type canvas_item;

varying vec2 place;

void vertex() {
	place = (MODEL_MATRIX * vec4(VERTEX, 0.0, 1.0)).xy / 17.0;
}

void fragment() {
	vec2 bent = place + 1.1 * sin(place.yx * 0.8 + TIME * vec2(0.6, 0.45));
	float heat = 1.0 - abs(sin(bent.x) + sin(bent.y * 1.2 + TIME * 0.3)) * 0.5;
	vec3 lava = mix(vec3(0.3, 0.06, 0.1), vec3(0.92, 0.3, 0.13), smoothstep(0.3, 0.9, heat));
	lava = mix(lava, vec3(1.0, 0.72, 0.3), smoothstep(0.85, 1.0, heat));
	COLOR.rgb = mix(COLOR.rgb, lava * COLOR.r, smoothstep(0.1, 0.4, COLOR.r - COLOR.g));
}
