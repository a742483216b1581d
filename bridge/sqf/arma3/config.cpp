class CfgPatches {
	class hcd {
		name = "hcd";
		requiredVersion = 2.10;
		requiredAddons[] = {};
		units[] = {};
		weapons[] = {};
	};
};

class CfgFunctions {
	class hcd {
		class server {
			class init {
				file = "\hcd\arma3\init.sqf";
				preInit = 1;
			};
		};
	};
};
